/* The clocks, and sleeping. */
#include "test.h"

#include <time.h>

static uint64_t read_clock(uv_clock_id clock) {
  uv_timespec64_t now;
  EXPECT_OK(uv_clock_gettime(clock, &now));
  EXPECT(now.tv_nsec >= 0 && now.tv_nsec < 1000000000);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

TEST_BARE(the_monotonic_clocks_never_go_back) {
  uint64_t fine = uv_hrtime(), monotonic = read_clock(UV_CLOCK_MONOTONIC);
  for (int i = 0; i < 10000; i++) {
    uint64_t next_fine = uv_hrtime(), next_monotonic = read_clock(UV_CLOCK_MONOTONIC);
    EXPECT_GE(next_fine, fine);
    EXPECT_GE(next_monotonic, monotonic);
    fine = next_fine;
    monotonic = next_monotonic;
  }
}

TEST_BARE(a_sleep_lasts_at_least_as_long_as_asked) {
  for (unsigned milliseconds = 0; milliseconds < 30; milliseconds += 7) {
    uint64_t start = uv_hrtime();
    uv_sleep(milliseconds);
    EXPECT_GE(uv_hrtime() - start, milliseconds * UINT64_C(1000000));
  }
}

TEST_BARE(the_wall_clocks_agree_with_the_c_library) {
  int64_t before = time(NULL);
  uv_timeval64_t day;
  EXPECT_OK(uv_gettimeofday(&day));
  int64_t seconds = (int64_t)(read_clock(UV_CLOCK_REALTIME) / 1000000000);
  EXPECT(day.tv_usec >= 0 && day.tv_usec < 1000000);
  EXPECT_GE(day.tv_sec, before);
  EXPECT_GE(seconds, day.tv_sec);
  EXPECT_LE(seconds, time(NULL) + 1);
}

TEST_BARE(bad_arguments_to_a_clock_are_refused) {
  uv_timespec64_t now;
  /* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): that is the test. */
  EXPECT_ERROR(uv_clock_gettime((uv_clock_id)7, &now), UV_EINVAL);
  EXPECT_ERROR(uv_clock_gettime(UV_CLOCK_MONOTONIC, NULL), UV_EFAULT);
  EXPECT_ERROR(uv_gettimeofday(NULL), UV_EINVAL);
}
