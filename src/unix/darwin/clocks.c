/* The monotonic clock, conditions that time out by it, and a thread's processor time. */
#include <mach/mach.h>
#include <time.h>

#include "thread_unix.h"

/* CLOCK_MONOTONIC has only microseconds here. */
uint64_t uv_hrtime(void) {
  return clock_gettime_nsec_np(CLOCK_MONOTONIC_RAW);
}

/* A condition has no choice of clock, so its waits are relative. */
int uv_cond_init(uv_cond_t *cond) {
  return -pthread_cond_init(cond, NULL);
}

int uv_cond_timedwait(uv_cond_t *cond, uv_mutex_t *mutex, uint64_t timeout) {
  struct timespec time = timespec_from_ns(timeout);
  return -pthread_cond_timedwait_relative_np(cond, mutex, &time);
}

uint64_t thread_probe_cpu_time(const struct thread_probe *probe) {
  thread_extended_info_data_t info;
  mach_msg_type_number_t count = THREAD_EXTENDED_INFO_COUNT;
  if (thread_info((thread_act_t)probe->id, THREAD_EXTENDED_INFO, (thread_info_t)&info, &count) != 0)
    return 0;
  return info.pth_user_time + info.pth_system_time;
}
