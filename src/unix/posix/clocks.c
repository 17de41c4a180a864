/* The monotonic clock, and conditions that time out by it. */
#include <time.h>

#include "thread_unix.h"

uint64_t uv_hrtime(void) {
  struct timespec now = {0};
  /* This fails only for an unknown clock or a bad address. */
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

int uv_cond_init(uv_cond_t *cond) {
  pthread_condattr_t attributes;
  int error = pthread_condattr_init(&attributes);
  if (error)
    return -error;
  error = pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  if (!error)
    error = pthread_cond_init(cond, &attributes);
  pthread_condattr_destroy(&attributes);
  return -error;
}

int uv_cond_timedwait(uv_cond_t *cond, uv_mutex_t *mutex, uint64_t timeout) {
  uint64_t deadline = saturating_add(uv_hrtime(), timeout);
  struct timespec time = {.tv_sec = (time_t)SMALLER(deadline / NS_PER_SECOND, INT32_MAX),
                          .tv_nsec = (long)(deadline % NS_PER_SECOND)};
  return -pthread_cond_timedwait(cond, mutex, &time);
}
