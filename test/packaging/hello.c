/* A user's program: runs a tick and a timer on xuv, and prints both versions. */

#include <stdio.h>
#include <xuv.h>

static void on_tick(xuv_task_t *task) {
  (void)task;
  printf("xuv %s", xuv_version_string());
}

static void on_timer(uv_timer_t *timer) {
  printf(", libuv %s\n", uv_version_string());
  uv_close((uv_handle_t *)timer, NULL);
}

int main(void) {
  uv_loop_t *loop = uv_default_loop();
  uv_timer_t timer;
  xuv_task_t tick = {0};

  uv_timer_init(loop, &timer);
  uv_timer_start(&timer, on_timer, 1, 0);
  xuv_next_tick(loop, &tick, on_tick);
  uv_run(loop, UV_RUN_DEFAULT);
  return uv_loop_close(loop);
}
