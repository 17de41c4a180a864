/* The monotonic clock, and conditions that time out by it. */
#include <time.h>

#include "thread_unix.h"

uint64_t uv_hrtime(void) {
  struct timespec now = {0};
  /* This fails only for an unknown clock or a bad address. */
  clock_gettime(CLOCK_MONOTONIC, &now);
  return timespec_to_ns(now);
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
  struct timespec deadline = timespec_from_ns(saturating_add(uv_hrtime(), timeout));
  return -pthread_cond_timedwait(cond, mutex, &deadline);
}
