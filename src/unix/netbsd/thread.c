/* A thread's processors. */
#include <sched.h>
#include <unistd.h>

#include "seam/system.h"
#include "thread_unix.h"

/* NetBSD sizes its sets of processors at run time. */
int uv_cpumask_size(void) {
  long count = sysconf(_SC_NPROCESSORS_CONF);
  return count > 0 ? (int)count : UV_ENOTSUP;
}

int thread_set_affinity(uv_thread_t thread, const char *mask) {
  cpuset_t *set = cpuset_create();
  if (!set)
    return UV_ENOMEM;
  for (int cpu = uv_cpumask_size() - 1; cpu >= 0; cpu--)
    if (mask[cpu])
      cpuset_set((cpuid_t)cpu, set);
  int error = pthread_setaffinity_np(thread, cpuset_size(set), set);
  cpuset_destroy(set);
  return -error;
}

int thread_get_affinity(uv_thread_t thread, char *mask) {
  cpuset_t *set = cpuset_create();
  if (!set)
    return UV_ENOMEM;
  int error = pthread_getaffinity_np(thread, cpuset_size(set), set);
  int count = error ? 0 : uv_cpumask_size();
  bool confined = false; /* a thread that is free to go anywhere has the empty set */
  for (int cpu = 0; cpu < count; cpu++)
    confined |= cpuset_isset((cpuid_t)cpu, set) > 0;
  for (int cpu = 0; cpu < count; cpu++)
    mask[cpu] = !confined || cpuset_isset((cpuid_t)cpu, set) > 0 ? 1 : 0;
  cpuset_destroy(set);
  return -error;
}

int uv_thread_getcpu(void) {
  return (int)pthread_curcpu_np();
}

long os_usable_cpus(void) {
  return sysconf(_SC_NPROCESSORS_ONLN);
}
