/* The clocks, and sleeping. */
#include "seam/os.h"

#include "base/base.h"

#include <errno.h>
#include <sched.h>
#include <time.h>

int uv_clock_gettime(uv_clock_id clock_id, uv_timespec64_t *ts) {
  if (ts == NULL)
    return UV_EFAULT;
  if (clock_id != UV_CLOCK_MONOTONIC && clock_id != UV_CLOCK_REALTIME)
    return UV_EINVAL;

  struct timespec now;
  if (clock_gettime(clock_id == UV_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC, &now) != 0)
    return -errno;
  ts->tv_sec = now.tv_sec;
  ts->tv_nsec = (int32_t)now.tv_nsec;
  return 0;
}

void uv_sleep(unsigned int msec) {
  struct timespec left = {.tv_sec = (time_t)(msec / 1000),
                          .tv_nsec = (long)(msec % 1000) * 1000000};
  while (nanosleep(&left, &left) != 0 && errno == EINTR)
    continue;
}

void os_yield(void) {
  sched_yield();
}
