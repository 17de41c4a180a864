/* The watchdog: stuck callbacks, and reports of what is alive. */
#include "watchdog.h"

#include "job.h"
#include "stream_kinds.h"

static void stay_stuck(uv_timer_t *timer) {
  char handle[64];
  wait_for_report(timer);
  take_time(60 * MS);
  EXPECT_OK(xuv_watchdog_stop(timer->loop));
  (void)snprintf(handle, sizeof handle, "; timer handle %p\n", (void *)timer);
  EXPECT_WITHIN(heard, handle);
}

TEST(a_stuck_callback_is_reported_once_while_it_runs) {
  watch(loop, 10 * MS, 0);
  uint64_t began = uv_hrtime();
  run_timer(loop, stay_stuck, 0);
  EXPECT_EQ(heard_of(XUV_NOTICE_STUCK), 1);
  EXPECT_WITHIN(heard, "stuck timer callback: ");
  EXPECT_NAMES(heard, stay_stuck);
  uint64_t reported = strtoull(strchr(heard, ':') + 1, NULL, 10) * MS;
  EXPECT(reported >= 10 * MS && reported <= uv_hrtime() - began);
}

TEST(waiting_and_short_callbacks_are_not_stuck) {
  uv_async_t never;
  watch(loop, MS, 0);
  EXPECT_OK(uv_async_init(loop, &never, NULL));
  uv_run(loop, UV_RUN_NOWAIT);
  take_time(10 * MS);
  watch(loop, 60000 * MS, 0);
  CLOSE(&never, NULL);
  run_timer(loop, take_20_ms, 0);
  EXPECT_OK(xuv_watchdog_stop(loop));
  EXPECT_STR(heard, "");
}

static void read_for_ever(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  (void)size, (void)buffer;
  CLOSE(stream, NULL);
  wait_for_report(NULL);
  take_time(20 * MS);
}

TEST(a_stuck_read_under_a_filter_is_the_user_s_and_names_the_peer) {
  static struct stream_end ends[2];
  uv_write_t write;
  char peer[32];
  make_filtered_tcp(loop, ends);
  (void)snprintf(peer, sizeof peer, " to 127.0.0.1:%d ", tcp_port(&ends[0].base.os.tcp));
  EXPECT_OK(uv_read_start(ends[1].top, lend_buffer, read_for_ever));
  EXPECT_OK(uv_write(&write, ends[0].top, text_buffer("x"), 1, NULL));
  watch(loop, 200 * MS, 0);
  RUN_UNTIL(loop, heard_of(XUV_NOTICE_STUCK) > 0);
  EXPECT_OK(xuv_watchdog_stop(loop));
  EXPECT_EQ(heard_of(XUV_NOTICE_STUCK), 1);
  *strchr(heard, '\n') = '\0';
  EXPECT_WITHIN(heard, "stuck read callback: ");
  EXPECT_NAMES(heard, read_for_ever);
  EXPECT_WITHIN(heard, peer);
  close_all(loop);
}

static void stop_observing(uv_timer_t *timer) {
  EXPECT_OK(xuv_observe(timer->loop, NULL));
}

TEST(a_callback_that_stops_the_observing_is_not_stuck_for_ever) {
  watch(loop, 200 * MS, 0);
  run_timer(loop, stop_observing, 0);
  take_time(450 * MS);
  EXPECT_EQ(heard_of(XUV_NOTICE_STUCK), 0);
}

#if defined(_WIN64) || defined(__GLIBC__)
static void spin_for_stack(uv_timer_t *timer) {
  (void)timer;
  while (heard_of(XUV_NOTICE_STACK) == 0)
    continue;
}

TEST(a_callback_that_spins_has_its_stack_reported) {
  watch(loop, 10 * MS, 0);
  run_timer(loop, spin_for_stack, 0);
  EXPECT_OK(xuv_watchdog_stop(loop));
  EXPECT_GE(heard_of(XUV_NOTICE_STACK), 2);
  EXPECT_NAMES(strchr(heard, '\n'), spin_for_stack);
}
#endif

TEST(what_is_alive_is_reported_at_each_interval_whatever_the_clock) {
  uv_tcp_t server;
  char line[64];
  (void)snprintf(line, sizeof line, "listening on 127.0.0.1:%d ",
                 tcp_listener(loop, &server, note_connection));
  EXPECT_OK(xuv_set_clock(loop, XUV_CLOCK_VIRTUAL));
  uint64_t began = uv_hrtime();
  uint64_t now = uv_now(loop);
  watch(loop, 0, 5 * MS);
  RUN_UNTIL(loop, heard_of(XUV_NOTICE_ALIVE) == 6);
  EXPECT_GE(uv_hrtime() - began, 15 * MS);
  EXPECT_EQ(uv_now(loop), now);
  EXPECT_EQ(count_of(heard, " is kept alive by:\n    tcp "), 3);
  EXPECT_EQ(count_of(heard, line), 3);
  close_all(loop);
}

TEST(a_watchdog_keeps_no_loop_alive_and_ends_with_it) {
  uv_loop_t other;
  EXPECT_OK(uv_loop_init(&other));
  watch(&other, MS, MS);
  take_time(5 * MS);
  EXPECT_OK(uv_loop_alive(&other) || uv_run(&other, UV_RUN_DEFAULT) || uv_loop_close(&other));
  EXPECT_STR(heard, "");
  EXPECT_ERROR(xuv_watchdog_start(&other, &(xuv_watchdog_options_t){.stuck = MS}), UV_EINVAL);
}

TEST(bad_options_are_refused_and_the_old_watchdog_stays) {
  const xuv_watchdog_options_t bad[] = {
      {0}, {.stuck = MS - 1}, {.alive = 86400001 * MS}, {.stuck = MS, .reserved[3] = loop}};
  EXPECT_ERROR(xuv_watchdog_stop(loop), UV_EINVAL);
  watch(loop, MS, 0);
  EXPECT_ERROR(xuv_watchdog_start(loop, NULL), UV_EINVAL);
  for (size_t i = 0; i < COUNT_OF(bad); i++)
    EXPECT_ERROR(xuv_watchdog_start(loop, &bad[i]), UV_EINVAL);
  run_timer(loop, wait_for_report, 0);
}

CHILD(open_a_loop) {
  EXPECT(freopen("errors", "w", stderr));
  return !uv_default_loop();
}

/* These tests have the static library. */
TEST(a_variable_that_cannot_be_served_is_named) {
  static struct job job;
  static const char *const cases[][3] = {
      {"XUV_CHAOS", "18446744073709551615", "must call xuv_chaos_start()"},
      {"XUV_CHAOS", "18446744073709551616", "XUV_CHAOS is ignored: it must be a whole number"},
      {"XUV_STUCK", "1000000", "must call xuv_watchdog_start()"},
      {"XUV_ALIVE", "2s", "XUV_ALIVE is ignored: it must be a number of nanoseconds"},
      {"XUV_STUCK", "999999", "from 1 ms to a day, not 999999"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    EXPECT_OK(uv_os_setenv(cases[i][0], cases[i][1]));
    job_prepare(&job, child_command("open_a_loop", NULL));
    job_run(&job);
    EXPECT_OK(uv_os_unsetenv(cases[i][0]));
    EXPECT_WITHIN(contents_of("errors"), cases[i][2]);
  }
}
