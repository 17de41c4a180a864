/* How many processors the process may use, where that is all of them. */
#include "seam/system.h"

#include <unistd.h>

long os_usable_cpus(void) {
  return sysconf(_SC_NPROCESSORS_ONLN);
}
