/* The wall clock in microseconds. */
#include <uv.h>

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
