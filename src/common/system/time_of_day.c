/* The clocks as a program sees them: the OS's, or a simulated host's. */
#include "loop/loop.h"

#undef uv_hrtime
#undef uv_clock_gettime
#undef uv_sleep

/* A world begins on 1 January 2000. */
#define WORLD_EPOCH INT64_C(946684800)

uint64_t uv_hrtime(void) {
  const struct loop *host = simulated_loop(NULL);
  return UNLIKELY(host) ? host->simulator->now(host) : os_hrtime();
}

int uv_clock_gettime(uv_clock_id clock_id, uv_timespec64_t *ts) {
  const struct loop *host = simulated_loop(NULL);
  int error = os_clock_gettime(clock_id, ts);
  if (error || !host)
    return error;
  uint64_t now = host->simulator->now(host);
  ts->tv_sec = (int64_t)(now / NS_PER_SECOND) + (clock_id == UV_CLOCK_REALTIME ? WORLD_EPOCH : 0);
  ts->tv_nsec = (int32_t)(now % NS_PER_SECOND);
  return 0;
}

void uv_sleep(unsigned int msec) {
  struct loop *host = simulated_loop(NULL);
  if (host)
    host->simulator->sleep(host, msec * NS_PER_MS);
  else
    os_sleep(msec);
}

int uv_gettimeofday(uv_timeval64_t *tv) {
  if (tv == NULL)
    return UV_EINVAL;

  uv_timespec64_t now;
  int error = uv_clock_gettime(UV_CLOCK_REALTIME, &now);
  if (error)
    return error;
  tv->tv_sec = now.tv_sec;
  tv->tv_usec = now.tv_nsec / 1000;
  return 0;
}
