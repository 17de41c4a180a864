/* How many processors the process may use. */
#include <sched.h>
#include <unistd.h>

#include "procfs.h"
#include "seam/system.h"

/* By the process's affinity and its control group's quota. */
long os_usable_cpus(void) {
  /* One cpu_set_t has 1,024 processors, and a kernel may be built for 8,192. */
  cpu_set_t allowed[8];
  long count = sched_getaffinity(0, sizeof allowed, allowed) == 0
                   ? CPU_COUNT_S(sizeof allowed, allowed)
                   : sysconf(_SC_NPROCESSORS_ONLN);

  struct cgroup group;
  uint64_t quota =
      count > 1 && cgroup_find_own("cpu", &group) ? cgroup_cpu_limit(&group) : UINT64_MAX;
  return count > 1 && quota < (uint64_t)count ? (long)quota : count;
}
