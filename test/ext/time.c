/* Nanosecond timers, and virtual time. */
#include <xuv.h>

#include "events.h"

#define MS UINT64_C(1000000)
#define DAY_MS (UINT64_C(24) * 3600 * 1000)

static uv_timer_t timers[3];
static uint64_t origin;

static void use_clock(uv_loop_t *loop, xuv_clock_mode mode) {
  static const char *const names[] = {"a", "b", "c"};
  EXPECT_OK(xuv_set_clock(loop, mode));
  origin = xuv_now_ns(loop);
  for (size_t i = 0; i < COUNT_OF(timers); i++) {
    EXPECT_OK(uv_timer_init(loop, &timers[i]));
    timers[i].data = (void *)names[i];
  }
}

static void note_when(uv_timer_t *timer) {
  note("%s@%.0f", (const char *)timer->data, (double)(xuv_now_ns(timer->loop) - origin));
}

static void advance(uv_loop_t *loop, uint64_t ns) {
  EXPECT_OK(xuv_clock_advance(loop, ns));
  uv_run(loop, UV_RUN_NOWAIT);
}

TEST(a_precise_timer_is_never_early) {
  use_clock(loop, XUV_CLOCK_REAL);
  for (uint64_t timeout = 0; timeout < 2 * MS; timeout += 70000) {
    uint64_t started = uv_hrtime();
    EXPECT_OK(xuv_timer_start_ns(timers, note_timer, timeout, 0));
    uv_run(loop, UV_RUN_DEFAULT);
    EXPECT_GE(uv_hrtime() - started, timeout);
    EXPECT_NOTES("a:timer");
  }
  close_all(loop);
}

TEST(precise_repeats_keep_to_their_grid_and_skip_what_they_miss) {
  use_clock(loop, XUV_CLOCK_MANUAL);
  EXPECT_OK(xuv_timer_start_ns(timers, note_when, 100, 100));
  const uint64_t steps[] = {99, 31, 69, 1, 350, 49, 1};
  for (size_t i = 0; i < COUNT_OF(steps); i++)
    advance(loop, steps[i]);
  EXPECT_NOTES("a@130 a@200 a@550 a@600");
  close_all(loop);
}

TEST(ordinary_calls_see_a_precise_timer_in_milliseconds) {
  use_clock(loop, XUV_CLOCK_MANUAL);
  EXPECT_ERROR(xuv_timer_start_ns(timers, NULL, 1, 0), UV_EINVAL);
  EXPECT_OK(xuv_timer_start_ns(timers, note_when, 2 * MS + 1, 500));
  EXPECT_EQ(uv_timer_get_due_in(timers), 3);
  EXPECT_EQ(uv_timer_get_repeat(timers), 1);
  EXPECT_OK(uv_timer_again(timers));
  advance(loop, 500);
  EXPECT_NOTES("a@500");
  EXPECT_OK(uv_timer_start(timers, note_when, 1, 7));
  EXPECT_EQ(uv_timer_get_repeat(timers), 7);
  EXPECT_OK(xuv_timer_start_ns(&timers[1], note_when, UINT64_MAX, 0));
  advance(loop, MS);
  EXPECT_NOTES("a@1000500");
  close_all(loop);
}

static void retry(uv_timer_t *timer) {
  static unsigned attempts;
  attempts++;
  if (xuv_now_ns(timer->loop) - origin >= DAY_MS * MS) {
    note("attempts:%u", attempts);
    uv_timer_stop(timer);
  }
}

TEST(a_virtual_clock_jumps_through_a_day_of_retries) {
  use_clock(loop, XUV_CLOCK_VIRTUAL);
  uint64_t started = uv_now(loop);
  EXPECT_OK(uv_timer_start(&timers[0], retry, 60000, 60000));
  EXPECT_OK(uv_timer_start(&timers[2], note_timer, DAY_MS / 2, 0));
  EXPECT_OK(uv_timer_start(&timers[1], note_timer, DAY_MS / 2, 0));
  uv_run(loop, UV_RUN_DEFAULT);
  EXPECT_NOTES("c:timer b:timer attempts:1440");
  EXPECT_EQ(uv_now(loop) - started, DAY_MS);
  close_all(loop);
}

static void take_a_while(uv_work_t *work) {
  (void)work;
  uv_sleep(20);
}

static void after_work(uv_work_t *work, int status) {
  EXPECT_OK(status);
  note("work@%.0f", (double)(xuv_now_ns(work->loop) - origin));
}

TEST(a_virtual_clock_stands_still_for_jobs_and_ready_events) {
  uv_work_t work;
  uv_async_t async = {0};
  use_clock(loop, XUV_CLOCK_VIRTUAL);
  EXPECT_OK(uv_timer_start(timers, note_when, 1, 0));
  EXPECT_OK(uv_async_init(loop, &async, note_async));
  EXPECT_OK(uv_async_send(&async));
  AWAIT_NOTES(loop, "async");
  EXPECT_OK(uv_queue_work(loop, &work, take_a_while, after_work));
  AWAIT_NOTES(loop, "work@0 a@1000000");
  close_all(loop);
}

TEST(a_manual_clock_moves_only_by_hand) {
  use_clock(loop, XUV_CLOCK_MANUAL);
  EXPECT_OK(uv_timer_start(&timers[0], note_timer, 2, 0));
  EXPECT_OK(uv_timer_start(&timers[1], note_timer, 1, 0));
  uv_sleep(5);
  settle(loop);
  EXPECT_NOTES("");
  EXPECT_EQ(uv_backend_timeout(loop), -1);
  advance(loop, 2 * MS);
  EXPECT_NOTES("b:timer a:timer");
  EXPECT_ERROR(xuv_clock_advance(loop, UINT64_MAX), UV_ERANGE);
  close_all(loop);
}

TEST(real_time_goes_on_from_where_virtual_time_stood) {
  EXPECT_ERROR(xuv_clock_advance(loop, 1), UV_EINVAL);
  EXPECT_ERROR(xuv_set_clock(loop, (xuv_clock_mode)9), UV_EINVAL);
  use_clock(loop, XUV_CLOCK_MANUAL);
  EXPECT_OK(uv_timer_start(timers, note_timer, DAY_MS + 1, 0));
  advance(loop, DAY_MS * MS);
  EXPECT_OK(xuv_set_clock(loop, XUV_CLOCK_REAL));
  AWAIT_NOTES(loop, "a:timer");
  EXPECT_GE(xuv_now_ns(loop) - origin, (DAY_MS + 1) * MS);
  close_all(loop);
}

/* Thousands of restarts, earlier and later, against the plainest possible model. */
enum {
  MANY = 200
};
static struct {
  uv_timer_t timer;
  uint64_t due;
  uint64_t order;
} model[MANY];

static void expect_first(uv_timer_t *timer) {
  size_t self = (size_t)((char *)timer - (char *)model) / sizeof *model;
  EXPECT_LE(model[self].due, xuv_now_ns(timer->loop));
  for (size_t i = 0; i < MANY; i++)
    EXPECT(!model[i].due || model[i].due > model[self].due ||
           (model[i].due == model[self].due && model[i].order >= model[self].order));
  model[self].due = 0;
}

TEST(restarted_timers_fire_by_deadline_and_then_by_last_start) {
  uint32_t random = 1;
  EXPECT_OK(xuv_set_clock(loop, XUV_CLOCK_MANUAL));
  for (size_t i = 0; i < MANY; i++)
    EXPECT_OK(uv_timer_init(loop, &model[i].timer));
  for (uint64_t step = 0; step < 20000; step++) {
    random = random * 1664525 + 1013904223;
    size_t i = (random >> 8) % MANY;
    uint64_t timeout = random >> 27;
    model[i].order = step;
    model[i].due = timeout == 31 ? 0 : xuv_now_ns(loop) + timeout * MS;
    EXPECT_OK(timeout == 31 ? uv_timer_stop(&model[i].timer)
                            : uv_timer_start(&model[i].timer, expect_first, timeout, 0));
    if (step % 50 > 0)
      continue;
    advance(loop, MS / 2);
    for (i = 0; i < MANY; i++)
      EXPECT(!model[i].due || model[i].due > xuv_now_ns(loop));
  }
  close_all(loop);
}
