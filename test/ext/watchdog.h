/* Hearing a watchdog, whose notices come on two threads. */
#ifndef TEST_EXT_WATCHDOG_H
#define TEST_EXT_WATCHDOG_H

#include <stdatomic.h>

#include "observe.h"

static char heard[16384];
static atomic_int notices[XUV_NOTICE_ALIVE + 1];

static inline void hear(uv_loop_t *loop, const xuv_notice_t *notice) {
  size_t used = strlen(heard);
  EXPECT(loop == test_loop());
  (void)snprintf(heard + used, sizeof heard - used, "%s\n", notice->text);
  atomic_fetch_add(&notices[notice->type], 1);
}

static inline int heard_of(xuv_notice_type type) {
  return atomic_load(&notices[type]);
}

static inline void watch(uv_loop_t *loop, uint64_t stuck, uint64_t alive) {
  EXPECT_OK(xuv_watchdog_start(loop, &(xuv_watchdog_options_t){stuck, alive, hear, {0}}));
}

/** Does not return unless it is reported while it runs. */
static inline void wait_for_report(uv_timer_t *timer) {
  (void)timer;
  SLEEP_UNTIL(heard_of(XUV_NOTICE_STUCK) > 0);
}

#endif
