/* The monotonic clock. CLOCK_MONOTONIC has only microseconds here. */
#include <uv.h>

#include <time.h>

uint64_t uv_hrtime(void) {
  return clock_gettime_nsec_np(CLOCK_MONOTONIC_RAW);
}
