/* A timer that repeats every 250 microseconds, never early and without drifting. */

#include "../example.h"

#include <xuv.h>

enum {
  PERIOD_NS = 250000,
  TICKS = 40
};

static void on_tick(uv_timer_t *timer) {
  static int ticks;
  if (++ticks == TICKS)
    uv_close((uv_handle_t *)timer, NULL);
}

int main(void) {
  uv_loop_t *loop = uv_default_loop();
  uv_timer_t timer;
  uint64_t start = xuv_now_ns(loop);
  MUST(uv_timer_init(loop, &timer));
  MUST(xuv_timer_start_ns(&timer, on_tick, PERIOD_NS, PERIOD_NS));
  uv_run(loop, UV_RUN_DEFAULT);
  printf("%d ticks took %.3f ms\n", TICKS, (double)(xuv_now_ns(loop) - start) / 1e6);
  return MUST(uv_loop_close(loop));
}
