/* How many processors the process may use. */
#include <sys/param.h>

#include <sys/cpuset.h>
#include <unistd.h>

#include "seam/system.h"

long os_usable_cpus(void) {
  cpuset_t allowed;
  if (cpuset_getaffinity(CPU_LEVEL_WHICH, CPU_WHICH_PID, -1, sizeof allowed, &allowed) != 0)
    return sysconf(_SC_NPROCESSORS_ONLN);
  return CPU_COUNT(&allowed);
}
