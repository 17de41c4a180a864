/* Which processors a thread may use, and which it is on. */
#include <sched.h>
#include <unistd.h>

#include "procfs.h"
#include "seam/system.h"
#include "thread_unix.h"

int uv_cpumask_size(void) {
  return CPU_SETSIZE;
}

int thread_set_affinity(uv_thread_t thread, const char *mask) {
  cpu_set_t set;
  CPU_ZERO(&set);
  for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
    if (mask[cpu])
      CPU_SET(cpu, &set);
  return -pthread_setaffinity_np(thread, sizeof set, &set);
}

int thread_get_affinity(uv_thread_t thread, char *mask) {
  cpu_set_t set;
  CPU_ZERO(&set);
  int error = pthread_getaffinity_np(thread, sizeof set, &set);
  for (size_t cpu = 0; cpu < CPU_SETSIZE && !error; cpu++)
    mask[cpu] = CPU_ISSET(cpu, &set) ? 1 : 0;
  return -error;
}

int uv_thread_getcpu(void) {
  return (int)count_of(sched_getcpu());
}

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
