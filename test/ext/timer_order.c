/* Random starts, restarts and stops in virtual time, against a model that scans every timer. */
#include <xuv.h>

#include "test.h"

enum {
  TIMERS = 200,
  STEPS = 100000
};

static uv_timer_t timers[TIMERS];
static struct {
  bool running;
  uint64_t due;
  unsigned started;
} model[TIMERS];
static unsigned steps;

static unsigned draw(unsigned limit) {
  static uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (unsigned)(state >> 33) % limit;
}

static void on_timer(uv_timer_t *timer);

/* Few timeouts, so that many are equal, and far enough apart that some share a line. */
static void step(uv_loop_t *loop) {
  unsigned i = draw(TIMERS);
  uint64_t timeout = draw(4) + draw(3) * 251;
  model[i].running = draw(4) > 0;
  model[i].due = uv_now(loop) + timeout;
  model[i].started = steps++;
  EXPECT_OK(model[i].running ? uv_timer_start(&timers[i], on_timer, timeout, 0)
                             : uv_timer_stop(&timers[i]));
}

static void on_timer(uv_timer_t *timer) {
  ptrdiff_t fired = timer - timers;
  EXPECT(model[fired].running);
  EXPECT_EQ(uv_now(timer->loop), model[fired].due);
  model[fired].running = false;
  for (int i = 0; i < TIMERS; i++)
    EXPECT(!model[i].running || model[i].due > model[fired].due ||
           (model[i].due == model[fired].due && model[i].started > model[fired].started));
  for (unsigned left = 1 + draw(6); left > 0 && steps < STEPS; left--)
    step(timer->loop);
}

TEST(timers_fire_by_deadline_and_then_by_start) {
  EXPECT_OK(xuv_set_clock(loop, XUV_CLOCK_VIRTUAL));
  for (int i = 0; i < TIMERS; i++)
    EXPECT_OK(uv_timer_init(loop, &timers[i]));
  while (steps < TIMERS)
    step(loop);
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT_EQ(steps, STEPS);
  for (int i = 0; i < TIMERS; i++)
    EXPECT(!model[i].running);
  close_all(loop);
}

static void note_due(uv_timer_t *timer) {
  note("%d", (int)(timer - timers));
}

TEST(a_running_timer_moves_between_near_and_never) {
  EXPECT_OK(xuv_set_clock(loop, XUV_CLOCK_VIRTUAL));
  for (int i = 0; i < 3; i++) {
    EXPECT_OK(uv_timer_init(loop, &timers[i]));
    EXPECT_OK(uv_timer_start(&timers[i], note_due, 10, 7));
    EXPECT_OK(uv_timer_start(&timers[i], note_due, 20, 0));
    EXPECT_EQ(uv_timer_get_repeat(&timers[i]), 0);
  }
  for (int i = 0; i < 2; i++) {
    EXPECT_OK(uv_timer_start(&timers[i], note_due, UINT64_MAX / 2, 0));
    EXPECT_EQ(uv_timer_get_due_in(&timers[i]), UINT64_MAX / 2);
  }
  EXPECT_OK(uv_timer_start(&timers[1], note_due, 30, 0));
  EXPECT_EQ(uv_timer_get_due_in(&timers[1]), 30);
  uv_unref(HANDLE_OF(&timers[0]));
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT_NOTES("2 1");
  close_all(loop);
}
