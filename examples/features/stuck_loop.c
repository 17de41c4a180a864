/* "Why is my loop stuck?": a notice of a slow callback, statistics, and what keeps it alive. */

#include "../example.h"

#include <xuv.h>

static void on_notice(uv_loop_t *loop, const xuv_notice_t *notice) {
  (void)loop;
  printf("notice: %s\n", notice->text);
}

static void forgotten_heartbeat(uv_timer_t *timer) {
  (void)timer;
}

static void block_the_loop(uv_timer_t *timer) {
  uv_sleep(30);
  uv_stop(timer->loop);
}

int main(void) {
  uv_loop_t *loop = uv_default_loop();
  uv_timer_t heartbeat;
  uv_timer_t hog;
  xuv_observe_options_t options = {
      .flags = XUV_OBSERVE_CHECKED, .slow = 10 * 1000000, .notice_cb = on_notice};
  MUST(xuv_observe(loop, &options));
  MUST(uv_timer_init(loop, &heartbeat));
  MUST(uv_timer_start(&heartbeat, forgotten_heartbeat, 60000, 60000));
  MUST(uv_timer_init(loop, &hog));
  MUST(uv_timer_start(&hog, block_the_loop, 1, 0));
  uv_run(loop, UV_RUN_DEFAULT);

  xuv_stats_t stats;
  MUST(xuv_stats(loop, &stats));
  printf("time in timers: %.0f ms\n", (double)stats.phase_time[XUV_PHASE_TIMERS] / 1e6);
  puts("still alive:");
  xuv_print_alive(loop, stdout);

  MUST(xuv_loop_drain(loop, NULL));
  return MUST(uv_loop_close(loop));
}
