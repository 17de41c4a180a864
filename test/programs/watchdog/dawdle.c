/* A program with one timer, which runs for 100 ms. */
#include <uv.h>

static void dawdle(uv_timer_t *timer) {
  (void)timer;
  uv_sleep(100);
}

int main(void) {
  uv_timer_t timer;
  return uv_timer_init(uv_default_loop(), &timer) || uv_timer_start(&timer, dawdle, 50, 0) ||
         uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}
