/* A thread's processor time, from its POSIX clock. */
#include <time.h>

#include "thread_unix.h"

uint64_t thread_probe_cpu_time(const struct thread_probe *probe) {
  clockid_t clock;
  struct timespec time;
  if (pthread_getcpuclockid(probe->thread, &clock) != 0 || clock_gettime(clock, &time) != 0)
    return 0;
  return timespec_to_ns(time);
}
