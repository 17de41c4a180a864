/* Observing a loop: notices, checked mode and statistics. */
#include "observe.h"

#include "job.h"
#include "network.h"

static xuv_notice_t last;
static char heard[4096];
static int notices;

static void keep_notice(uv_loop_t *loop, const xuv_notice_t *notice) {
  EXPECT(loop == test_loop());
  size_t used = strlen(heard);
  (void)snprintf(heard + used, sizeof heard - used, "%s\n", notice->text);
  last = *notice;
  notices++;
}

static void observe(uv_loop_t *loop, unsigned flags, uint64_t slow) {
  EXPECT_OK(xuv_observe(loop, &(xuv_observe_options_t){flags, slow, keep_notice}));
}

static xuv_stats_t stats_of(uv_loop_t *loop) {
  xuv_stats_t stats;
  EXPECT_OK(xuv_stats(loop, &stats));
  return stats;
}

/* Slow callbacks */

TEST(a_callback_over_the_threshold_is_named_with_its_duration) {
  observe(loop, 0, 5 * MS);
  run_timer(loop, take_20_ms, 0);
  EXPECT_EQ(notices, 1);
  EXPECT_EQ(last.type, XUV_NOTICE_SLOW);
  EXPECT_GE(last.duration, 20 * MS);
  EXPECT_WITHIN(heard, "slow timer callback: ");
  EXPECT_NAMES(heard, take_20_ms);
}

TEST(nothing_is_slow_under_the_threshold_without_one_or_once_observing_stops) {
  observe(loop, 0, 3600000 * MS);
  run_timer(loop, take_20_ms, 0);
  observe(loop, 0, 0);
  run_timer(loop, take_20_ms, 0);
  observe(loop, 0, 1);
  EXPECT_OK(xuv_observe(loop, NULL));
  run_timer(loop, take_20_ms, 0);
  EXPECT_EQ(notices, 0);
  EXPECT_EQ(stats_of(loop).callbacks, 2);
}

static void free_slowly(uv_handle_t *handle) {
  take_time(2 * MS);
  free(handle);
}

TEST(a_slow_callback_may_free_its_handle) {
  uv_timer_t *timer = malloc(sizeof *timer);
  observe(loop, 0, MS);
  EXPECT_OK(uv_timer_init(loop, timer));
  CLOSE(timer, free_slowly);
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  EXPECT_WITHIN(heard, "slow close callback: ");
}

static void start_observing(uv_timer_t *timer) {
  observe(timer->loop, 0, 1);
}

static void stop_observing(uv_timer_t *timer) {
  EXPECT_OK(xuv_observe(timer->loop, NULL));
}

TEST(a_callback_may_start_or_stop_the_observing) {
  run_timer(loop, start_observing, 0);
  run_timer(loop, take_20_ms, 0);
  run_timer(loop, stop_observing, 0);
  run_timer(loop, take_20_ms, 0);
  EXPECT_EQ(notices, 1);
}

/* Checked mode */

TEST(a_double_close_is_harmless_and_named_only_in_checked_mode) {
  uv_timer_t timer = {0};
  EXPECT_OK(uv_timer_init(loop, &timer));
  observe(loop, 0, 0);
  CLOSE(&timer, note_close);
  CLOSE(&timer, NULL);
  EXPECT_EQ(notices, 0);
  observe(loop, XUV_OBSERVE_CHECKED, 0);
  CLOSE(&timer, NULL);
  AWAIT_NOTES(loop, "close");
  CLOSE(&timer, NULL);
  EXPECT_EQ(count_of(heard, "double close of timer handle"), 2);
  EXPECT_EQ(last.type, XUV_NOTICE_MISUSE);
  EXPECT(last.handle == HANDLE_OF(&timer));
}

/* The loop's thread waits meanwhile, so these mistakes do no harm. */
static void call_on_another_thread(uv_thread_cb body, void *argument) {
  uv_thread_t thread;
  EXPECT_OK(uv_thread_create(&thread, body, argument));
  EXPECT_OK(uv_thread_join(&thread));
}

static void meddle(void *loop) {
  static uv_idle_t idle;
  static uv_work_t work;
  static xuv_task_t task;
  EXPECT_OK(uv_idle_init(loop, &idle));
  EXPECT_OK(uv_idle_start(&idle, note_idle));
  EXPECT_OK(uv_idle_stop(&idle));
  CLOSE(&idle, NULL);
  EXPECT_OK(uv_queue_work(loop, &work, empty_job, NULL));
  EXPECT_OK(xuv_next_tick(loop, &task, (xuv_task_cb)(void (*)(void))abort));
  EXPECT_OK(xuv_task_cancel(&task));
  uv_stop(loop);
}

static void have_another_thread_meddle(uv_timer_t *timer) {
  call_on_another_thread(meddle, timer->loop);
}

TEST(each_call_from_the_wrong_thread_is_named) {
  static const char *const actions[] = {"initialise a handle", "start a handle", "stop a handle",
                                        "close a handle",      "make a request", "queue a task",
                                        "stop the loop"};
  uv_timer_t timer;
  observe(loop, XUV_OBSERVE_CHECKED, 0);
  EXPECT_OK(uv_timer_init(loop, &timer));
  EXPECT_OK(uv_timer_start(&timer, have_another_thread_meddle, 0, 0));
  EXPECT(uv_run(loop, UV_RUN_DEFAULT));
  close_all(loop);
  for (size_t i = 0; i < COUNT_OF(actions); i++)
    EXPECT_WITHIN(heard, actions[i]);
  EXPECT_EQ(count_of(heard, "the wrong thread tried to "), COUNT_OF(actions));
  EXPECT_EQ(last.type, XUV_NOTICE_MISUSE);
}

static void note_post(xuv_task_t *task) {
  (void)task;
  note("post");
}

static uv_async_t async;

static void make_safe_calls(void *loop) {
  static xuv_task_t task;
  uv_fs_t request;
  EXPECT_OK(uv_async_send(&async));
  EXPECT_OK(xuv_post(loop, &task, note_post));
  EXPECT_OK(uv_fs_stat(loop, &request, ".", NULL));
  uv_fs_req_cleanup(&request);
}

static void have_another_thread_behave(uv_timer_t *timer) {
  call_on_another_thread(make_safe_calls, timer->loop);
}

static void take_loop_over(void *loop) {
  run_timer(loop, note_timer, 0);
}

TEST(safe_calls_and_handing_a_resting_loop_over_are_no_misuse) {
  observe(loop, XUV_OBSERVE_CHECKED, 0);
  EXPECT_OK(uv_async_init(loop, &async, NULL));
  uv_unref(HANDLE_OF(&async));
  run_timer(loop, have_another_thread_behave, 0);
  call_on_another_thread(take_loop_over, loop);
  run_timer(loop, note_timer, 0);
  EXPECT_NOTES("post timer timer");
  EXPECT_STR(heard, "");
}

static void note_file(uv_fs_t *request) {
  note("%s:%s", request->path, status_name(request->result));
  uv_fs_req_cleanup(request);
}

#define NEVER_CALLED(type) ((type)(void (*)(void))abort)

TEST(a_request_in_flight_is_refused_by_every_call_and_goes_on_unharmed) {
  static union uv_any_req any;
  uv_tcp_t client;
  uv_tcp_t accepted;
  uv_tcp_t fresh;
  uv_pipe_t pipe;
  uv_udp_t udp;
  tcp_pair(loop, &client, &accepted);
  const struct sockaddr *address = loopback(udp_bound(loop, &udp));
  EXPECT_OK(uv_tcp_init(loop, &fresh) || uv_pipe_init(loop, &pipe, 0));
  observe(loop, XUV_OBSERVE_CHECKED, 0);
  EXPECT_OK(uv_fs_mkdir(loop, &any.fs, "first", 0700, note_file));
  uv_stream_t *stream = STREAM_OF(&client);
  const int results[] = {
      uv_fs_mkdir(loop, &any.fs, "second", 0700, note_file),
      uv_fs_close(loop, &any.fs, -1, note_file),
      uv_queue_work(loop, &any.work, empty_job, note_work),
      uv_random(loop, &any.random, heard, 0, 0, NEVER_CALLED(uv_random_cb)),
      uv_getaddrinfo(loop, &any.getaddrinfo, NEVER_CALLED(uv_getaddrinfo_cb), "::1", NULL, NULL),
      uv_getnameinfo(loop, &any.getnameinfo, NEVER_CALLED(uv_getnameinfo_cb), address,
                     NI_NUMERICHOST),
      uv_write(&any.write, stream, text_buffer("x"), 1, note_write),
      xuv_write_file(&any.write, stream, 0, 0, 1, note_write),
      uv_shutdown(&any.shutdown, stream, note_shutdown),
      xuv_pump((xuv_pump_t *)&any, stream, stream, NULL),
      uv_tcp_connect(&any.connect, &fresh, address, note_connect),
      xuv_tcp_connect_name(&any.connect, &fresh, "127.0.0.1", "1", note_connect),
      uv_pipe_connect2(&any.connect, &pipe, pipe_name(), strlen(pipe_name()), 0, note_connect),
      uv_udp_send(&any.udp_send, &udp, text_buffer("x"), 1, address, note_send),
  };
  for (size_t i = 0; i < COUNT_OF(results); i++)
    EXPECT_ERROR(results[i], UV_EBUSY);
  EXPECT_WITHIN(heard, "fs mkdir request ");
  EXPECT_EQ(count_of(heard, " reused in flight: first\n"), COUNT_OF(results));
  AWAIT_NOTES(loop, "first:ok");
  EXPECT_OK(uv_fs_mkdir(loop, &any.fs, "second", 0700, note_file));
  AWAIT_NOTES(loop, "second:ok");
  close_all(loop);
}

/* The environment */

CHILD(misbehave) {
  uv_timer_t timer;
  EXPECT(freopen("errors", "w", stderr));
  run_timer(uv_default_loop(), take_20_ms, 0);
  EXPECT_OK(uv_timer_init(uv_default_loop(), &timer));
  CLOSE(&timer, NULL);
  CLOSE(&timer, NULL);
  return uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}

static const char *errors_under(const char *name, const char *value) {
  static struct job job;
  EXPECT_OK(uv_os_setenv(name, value));
  job_prepare(&job, child_command("misbehave", NULL));
  job_run(&job);
  EXPECT_OK(uv_os_unsetenv(name));
  return contents_of("errors");
}

TEST(the_environment_has_notices_printed_for_every_loop) {
  EXPECT_STR(errors_under("XUV_CHECKED", "0"), "");
  const char *errors = errors_under("XUV_CHECKED", "1");
  EXPECT_WITHIN(errors, "]: double close of timer handle");
  errors = errors_under("XUV_SLOW", "5000000");
  EXPECT_WITHIN(errors, "]: slow timer callback: ");
  errors = errors_under("XUV_SLOW", "5ms");
  EXPECT_WITHIN(errors, "XUV_SLOW is ignored");
}

/* Statistics */

static void dawdle(void *any) {
  take_time(3 * MS);
  CLOSE(any, NULL);
}

static void dawdle_idle(uv_idle_t *idle) {
  dawdle(idle);
}

static void dawdle_prepare(uv_prepare_t *prepare) {
  dawdle(prepare);
}

static void dawdle_async(uv_async_t *wakeup) {
  dawdle(wakeup);
}

static void dawdle_check(uv_check_t *check) {
  dawdle(check);
}

static void expect_time_in(uv_loop_t *loop, xuv_phase phase, uint64_t least) {
  uint64_t began = uv_hrtime();
  uint64_t total = 0;
  EXPECT_OK(xuv_stats_reset(loop));
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  xuv_stats_t stats = stats_of(loop);
  for (int i = 0; i < XUV_PHASE_COUNT; i++)
    total += stats.phase_time[i];
  EXPECT_GE(stats.phase_time[phase], least);
  EXPECT_LE(total, uv_hrtime() - began);
  EXPECT_EQ(stats.callbacks, 1);
}

TEST(time_goes_to_the_phase_that_spent_it) {
  union uv_any_handle any;
  uv_timer_t *timer = malloc(sizeof *timer);
  observe(loop, 0, 0);
  EXPECT_OK(uv_idle_init(loop, &any.idle) || uv_idle_start(&any.idle, dawdle_idle));
  expect_time_in(loop, XUV_PHASE_IDLE, 3 * MS);
  EXPECT_OK(uv_prepare_init(loop, &any.prepare) || uv_prepare_start(&any.prepare, dawdle_prepare));
  expect_time_in(loop, XUV_PHASE_PREPARE, 3 * MS);
  EXPECT_OK(uv_async_init(loop, &any.async, dawdle_async) || uv_async_send(&any.async));
  expect_time_in(loop, XUV_PHASE_POLL, 3 * MS);
  EXPECT_OK(uv_timer_init(loop, timer) || uv_timer_start(timer, take_20_ms, 0, 0));
  expect_time_in(loop, XUV_PHASE_TIMERS, 20 * MS);
  CLOSE(timer, free_slowly);
  expect_time_in(loop, XUV_PHASE_CLOSE, 2 * MS);

  EXPECT_OK(uv_check_init(loop, &any.check) || uv_check_start(&any.check, dawdle_check));
  EXPECT_OK(uv_async_init(loop, &async, NULL) || uv_async_send(&async));
  uv_unref(HANDLE_OF(&async));
  expect_time_in(loop, XUV_PHASE_CHECK, 3 * MS);
  close_all(loop);
}

TEST(waiting_is_not_lag) {
  uv_work_t work;
  observe(loop, 0, 0);
  EXPECT_OK(uv_queue_work(loop, &work, empty_job, NULL));
  run_timer(loop, note_timer, 30);
  xuv_stats_t stats = stats_of(loop);
  uint64_t busy = 0;
  for (int i = 0; i < XUV_PHASE_COUNT; i++)
    busy += i == XUV_PHASE_WAIT ? 0 : stats.phase_time[i];
  EXPECT_GT(stats.phase_time[XUV_PHASE_WAIT], 0);
  EXPECT_LE(stats.lag.max, busy);
}

static void stall_now_and_then(uv_idle_t *idle) {
  static int turns;
  if (++turns % 25 == 0)
    take_time(5 * MS);
  if (turns == 200)
    CLOSE(idle, NULL);
}

TEST(rare_stalls_show_in_the_high_percentiles_of_lag) {
  uv_idle_t idle;
  observe(loop, 0, 0);
  EXPECT_OK(uv_idle_init(loop, &idle) || uv_idle_start(&idle, stall_now_and_then));
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  xuv_percentiles_t lag = stats_of(loop).lag;
  EXPECT(lag.count >= 200 && lag.count <= 201);
  EXPECT(lag.p50 <= lag.p90 && lag.p50 < lag.p99 && lag.p90 <= lag.p99 && lag.p99 <= lag.max);
  EXPECT_GE(lag.p99, 5 * MS);
  EXPECT_OK(xuv_stats_reset(loop));
  xuv_stats_t stats = stats_of(loop);
  EXPECT_MEM(&stats, &(xuv_stats_t){0}, sizeof stats);
}

TEST(pool_wait_counts_each_job_that_began_even_if_observing_stops_meanwhile) {
  static uv_work_t jobs[100];
  occupy_pool(loop);
  observe(loop, 0, 0);
  for (size_t i = 0; i < COUNT_OF(jobs); i++)
    EXPECT_OK(uv_queue_work(loop, &jobs[i], empty_job, NULL));
  EXPECT_OK(uv_cancel((uv_req_t *)&jobs[7]));
  EXPECT_OK(xuv_observe(loop, NULL));
  take_time(10 * MS);
  gate_open();
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  EXPECT_EQ(stats_of(loop).pool_wait.count, COUNT_OF(jobs) - 1);
  EXPECT_GE(stats_of(loop).pool_wait.p50, 10 * MS);
}

TEST(every_phase_has_a_name) {
  for (int phase = 0; phase < XUV_PHASE_COUNT; phase++)
    note("%s", xuv_phase_name((xuv_phase)phase));
  EXPECT_NOTES("pending idle prepare wait poll check close timers");
  EXPECT(xuv_phase_name(XUV_PHASE_COUNT) == NULL);
}

TEST(statistics_need_an_open_loop_that_has_been_observed) {
  xuv_stats_t stats;
  uv_loop_t closed;
  EXPECT_ERROR(xuv_observe(loop, &(xuv_observe_options_t){.flags = 2}), UV_EINVAL);
  EXPECT_ERROR(xuv_stats(loop, &stats), UV_EINVAL);
  EXPECT_ERROR(xuv_stats_reset(loop), UV_EINVAL);
  EXPECT_OK(uv_loop_init(&closed) || xuv_observe(&closed, &(xuv_observe_options_t){0}));
  EXPECT_OK(uv_loop_close(&closed));
  EXPECT_ERROR(xuv_stats(&closed, &stats), UV_EINVAL);
  EXPECT_ERROR(xuv_observe(&closed, NULL), UV_EINVAL);
}
