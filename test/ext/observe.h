/* What the tests of diagnostics share. */
#ifndef TEST_EXT_OBSERVE_H
#define TEST_EXT_OBSERVE_H

#include <xuv.h>

#include "gate.h"

#define MS UINT64_C(1000000)

/* Elsewhere only exported functions have names. */
#ifdef __linux__
#  define FUNCTIONS_HAVE_NAMES true
#else
#  define FUNCTIONS_HAVE_NAMES false
#endif

#define EXPECT_WITHIN(text, part)                                                                  \
  (strstr(text, part) ? (void)0 : FAIL("\"%s\" is not within \"%s\"", part, text))

#define EXPECT_NAMES(text, function)                                                               \
  (FUNCTIONS_HAVE_NAMES ? EXPECT_WITHIN(text, #function) : EXPECT((text)[0] != '\0'))

/** A whole file. Valid until the next call. */
static inline const char *contents_of(const char *path) {
  static char text[8 << 20];
  FILE *file = fopen(path, "rb");
  EXPECT(file);
  size_t length = fread(text, 1, sizeof text - 1, file);
  EXPECT(feof(file));
  EXPECT_OK(fclose(file));
  text[length] = '\0';
  return text;
}

static inline size_t count_of(const char *text, const char *part) {
  size_t count = 0;
  for (size_t length = strlen(part); *text; text++)
    count += *text == *part && strncmp(text, part, length) == 0;
  return count;
}

/** By uv_hrtime(), which a sleep may fall short of. */
static inline void take_time(uint64_t nanoseconds) {
  uint64_t end = uv_hrtime() + nanoseconds;
  SLEEP_UNTIL(uv_hrtime() >= end);
}

static inline void take_20_ms(uv_timer_t *timer) {
  (void)timer;
  take_time(20 * MS);
}

static inline void run_timer(uv_loop_t *loop, uv_timer_cb callback, uint64_t timeout) {
  uv_timer_t timer = {0};
  EXPECT_OK(uv_timer_init(loop, &timer));
  EXPECT_OK(uv_timer_start(&timer, callback, timeout, 0));
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  close_all(loop);
}

#endif
