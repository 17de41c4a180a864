/* Which processors a thread may use, and which it is on. */
#include <sched.h>

#include "thread_unix.h"

#ifdef __FreeBSD__
#  include <pthread_np.h>
#endif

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
