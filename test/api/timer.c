/* Timers. */
#include "events.h"

static uv_timer_t a = {.data = "a"}, b = {.data = "b"}, c = {.data = "c"};

static void start(uv_timer_t *timer, uv_timer_cb cb, uint64_t timeout, uint64_t repeat) {
  if (!timer->loop)
    EXPECT_OK(uv_timer_init(test_loop(), timer));
  EXPECT_OK(uv_timer_start(timer, cb, timeout, repeat));
}

static void expect_run(const char *expected) {
  uv_run(test_loop(), UV_RUN_DEFAULT);
  EXPECT_NOTES(expected);
  close_all(test_loop());
}

TEST(timers_fire_by_deadline) {
  start(&a, note_timer, 9, 0);
  start(&b, note_timer, 1, 0);
  start(&c, note_timer, 5, 0);
  expect_run("b:timer c:timer a:timer");
}

TEST(equal_deadlines_fire_in_the_order_last_started) {
  start(&a, note_timer, 2, 0);
  start(&b, note_timer, 1, 0);
  start(&c, note_timer, 2, 0);
  start(&a, note_timer, 2, 0);
  start(&b, note_timer, 2, 0);
  expect_run("c:timer a:timer b:timer");
}

TEST(a_restart_moves_the_deadline_either_way) {
  start(&a, note_timer, 1, 0);
  start(&b, note_timer, 3600000, 0);
  start(&c, note_timer, 5, 0);
  start(&a, note_timer, 9, 0);
  start(&b, note_timer, 2, 0);
  expect_run("b:timer c:timer a:timer");
}

TEST(a_timer_brought_forward_again_ends_the_next_wait) {
  start(&c, note_timer, 3600000, 0);
  for (uint64_t hours = 4; hours > 1; hours--) {
    start(&a, note_timer, hours * 3600000, 0);
    start(&b, note_timer, hours * 3600000, 0);
  }
  start(&b, note_timer, 1, 0);
  EXPECT_OK(uv_timer_stop(&b));
  start(&a, note_timer, 2, 0);
  AWAIT_NOTES(loop, "a:timer");
  close_all(loop);
}

TEST(a_postponed_timer_does_not_end_a_single_iteration_early) {
  start(&a, note_timer, 1, 0);
  start(&a, note_timer, 30, 0);
  EXPECT_EQ(uv_run(loop, UV_RUN_ONCE), 0);
  expect_run("a:timer");
}

TEST(a_stopped_or_closed_timer_does_not_fire) {
  start(&a, note_timer, 0, 0);
  start(&b, note_timer, 0, 0);
  start(&c, note_timer, 2, 0);
  EXPECT_OK(uv_timer_stop(&a));
  EXPECT_OK(uv_timer_stop(&a));
  CLOSE(&b, NULL);
  expect_run("c:timer");
}

TEST(start_needs_a_callback_and_an_open_timer) {
  EXPECT_OK(uv_timer_init(loop, &a));
  EXPECT_ERROR(uv_timer_start(&a, NULL, 1, 0), UV_EINVAL);
  EXPECT_ERROR(uv_timer_again(&a), UV_EINVAL);
  CLOSE(&a, NULL);
  EXPECT_ERROR(uv_timer_start(&a, note_timer, 0, 0), UV_EINVAL);
  EXPECT_OK(uv_timer_stop(&a));
  expect_run("");
}

static void note_state(uv_timer_t *timer) {
  note("active:%d", uv_is_active(HANDLE_OF(timer)));
  uv_timer_set_repeat(timer, 0);
}

TEST(a_repeat_is_scheduled_before_the_callback_so_a_new_one_applies_later) {
  start(&a, note_state, 0, 2);
  EXPECT_EQ(uv_timer_get_repeat(&a), 2);
  expect_run("active:1 active:0");
}

TEST(again_restarts_with_the_repeat_and_does_nothing_without_one) {
  start(&a, note_timer, 5000, 0);
  EXPECT_OK(uv_timer_again(&a));
  EXPECT_EQ(uv_timer_get_due_in(&a), 5000);
  uv_timer_set_repeat(&a, 700);
  EXPECT_EQ(uv_timer_get_due_in(&a), 5000);
  EXPECT_OK(uv_timer_stop(&a));
  EXPECT_OK(uv_timer_again(&a));
  EXPECT(uv_is_active(HANDLE_OF(&a)));
  EXPECT_EQ(uv_timer_get_due_in(&a), 700);
  close_all(loop);
}

TEST(due_in_counts_from_the_time_of_the_loop) {
  EXPECT_OK(uv_timer_init(loop, &a));
  EXPECT_EQ(uv_timer_get_due_in(&a), 0);
  uint64_t started = uv_now(loop);
  start(&a, note_timer, 3600000, 0);
  start(&b, note_timer, 1, 0);
  uv_sleep(20);
  EXPECT_EQ(uv_timer_get_due_in(&a), 3600000);
  uv_update_time(loop);
  EXPECT_EQ(uv_timer_get_due_in(&a), 3600000 - (uv_now(loop) - started));
  EXPECT_EQ(uv_timer_get_due_in(&b), 0);
  close_all(loop);
}

TEST(huge_timeouts_are_exact_until_they_saturate) {
  for (int bit = 30; bit < 64; bit++) {
    uint64_t timeout = (UINT64_C(1) << bit) + 1;
    start(&a, note_timer, timeout, timeout);
    EXPECT_EQ(uv_timer_get_due_in(&a), timeout);
    EXPECT_EQ(uv_timer_get_repeat(&a), timeout);
  }
  start(&b, note_timer, UINT64_MAX, 0);
  EXPECT_EQ(uv_timer_get_due_in(&b), UINT64_MAX - uv_now(loop));
  run_for(loop, 2);
  EXPECT_NOTES("");
  close_all(loop);
}

static void restart_at_once(uv_timer_t *timer) {
  note_timer(timer);
  start(timer, restart_at_once, 0, 0);
}

TEST(a_timer_started_by_a_timer_waits_for_the_next_pass) {
  start(&a, restart_at_once, 0, 0);
  start(&b, note_timer, 0, 0);
  uv_run(loop, UV_RUN_ONCE);
  EXPECT_NOTES("a:timer b:timer");
  uv_run(loop, UV_RUN_ONCE);
  EXPECT_NOTES("a:timer");
  close_all(loop);
}

static void disturb_the_others(uv_timer_t *timer) {
  note_timer(timer);
  CLOSE(&b, NULL);
  start(&c, note_timer, 0, 0);
}

TEST(a_timer_can_close_or_restart_one_that_is_due_with_it) {
  start(&a, disturb_the_others, 0, 0);
  start(&b, note_timer, 0, 0);
  start(&c, note_timer, 0, 0);
  uv_run(loop, UV_RUN_ONCE);
  EXPECT_NOTES("a:timer");
  expect_run("c:timer");
}

static void note_whether_time_stood(uv_timer_t *timer) {
  static uint64_t first;
  if (first)
    note("moved:%d", uv_now(timer->loop) != first);
  first = uv_now(timer->loop);
  uv_sleep(5);
}

TEST(the_time_stands_still_between_timers_of_one_pass) {
  start(&a, note_whether_time_stood, 0, 0);
  start(&b, note_whether_time_stood, 0, 0);
  expect_run("moved:0");
}

TEST(a_late_repeating_timer_does_not_catch_up) {
  start(&a, note_timer, 1, 1);
  uv_sleep(20);
  uv_run(loop, UV_RUN_NOWAIT);
  EXPECT_NOTES("a:timer");
  EXPECT_EQ(uv_timer_get_due_in(&a), 1);
  close_all(loop);
}

TEST(an_unreferenced_timer_fires_while_the_loop_is_alive) {
  start(&a, note_timer, 1, 0);
  uv_unref(HANDLE_OF(&a));
  start(&b, note_timer, 5, 0);
  expect_run("a:timer b:timer");
}

enum {
  MANY = 20000
};
static uv_timer_t many[MANY];
static size_t fired;

static size_t timeout_of(const uv_timer_t *timer) {
  return (size_t)(timer - many) * 7919 % 13;
}

static void check_order(uv_timer_t *timer) {
  static const uv_timer_t *last;
  EXPECT(!last || timeout_of(last) < timeout_of(timer) ||
         (timeout_of(last) == timeout_of(timer) && last < timer));
  last = timer;
  fired++;
}

TEST(many_timers_keep_their_order_through_restarts_and_stops) {
  for (size_t i = 0; i < MANY; i++)
    start(&many[i], check_order, i % 17, 0);
  for (size_t i = 0; i < MANY; i++)
    start(&many[i], check_order, i % 19, 0);
  for (size_t i = 0; i < MANY; i++)
    start(&many[i], check_order, timeout_of(&many[i]), 0);
  for (size_t i = 0; i < MANY; i += 4)
    EXPECT_OK(uv_timer_stop(&many[i]));
  expect_run("");
  EXPECT_EQ(fired, MANY - MANY / 4);
}

TEST(a_timer_started_late_in_a_millisecond_is_not_early) {
  DIFFERS("timer-never-early");
  for (int round = 0; round < 20; round++) {
    uint64_t before = uv_hrtime();
    while (before % 1000000 < 900000)
      before = uv_hrtime();
    uv_update_time(loop);
    start(&a, note_timer, 2, 0);
    while (uv_run(loop, UV_RUN_NOWAIT))
      continue;
    EXPECT_GE(uv_hrtime() - before, 2000000);
    EXPECT_NOTES("a:timer");
  }
  close_all(loop);
}
