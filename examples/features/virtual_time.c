/* A day of retries with back-off, which on a virtual clock takes no time at all. */

#include "../example.h"

#include <xuv.h>

enum {
  SECOND = 1000,
  HOUR = 3600 * SECOND
};

static uint64_t start;
static uint64_t delay = SECOND;
static int attempts;

static void attempt(uv_timer_t *timer) {
  attempts++;
  if (uv_now(timer->loop) - start >= 24 * HOUR) {
    uv_close((uv_handle_t *)timer, NULL);
    return;
  }
  MUST(uv_timer_start(timer, attempt, delay, 0));
  delay = delay * 2 < HOUR ? delay * 2 : HOUR;
}

int main(void) {
  uv_loop_t *loop = uv_default_loop();
  uv_timer_t timer;
  MUST(xuv_set_clock(loop, XUV_CLOCK_VIRTUAL));
  start = uv_now(loop);
  MUST(uv_timer_init(loop, &timer));
  attempt(&timer);
  uv_run(loop, UV_RUN_DEFAULT);
  printf("gave up after %d attempts and %d s\n", attempts, (int)((uv_now(loop) - start) / SECOND));
  return MUST(uv_loop_close(loop));
}
