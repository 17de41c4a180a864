/* The monotonic clock. */
#include <uv.h>

#include <time.h>

uint64_t uv_hrtime(void) {
  struct timespec now = {0};
  /* This fails only for an unknown clock or a bad address. */
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}
