/* A program that is C89, C11 and C++ alike, to show that uv.h suits all three. */
#include <uv.h>

static void on_timer(uv_timer_t *timer) {
  *(int *)timer->data = 1;
  uv_close((uv_handle_t *)timer, NULL);
}

int main(void) {
  uv_loop_t loop;
  union uv_any_handle handle;
  int fired = 0;

  if (uv_loop_init(&loop) || uv_timer_init(&loop, &handle.timer))
    return 1;
  handle.timer.data = &fired;
  if (uv_timer_start(&handle.timer, on_timer, 0, 0) || uv_run(&loop, UV_RUN_DEFAULT))
    return 1;
  return uv_loop_close(&loop) || !fired;
}
