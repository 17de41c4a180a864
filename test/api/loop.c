/* The loop: its life, its run modes, the order of its phases and what keeps it alive. */
#include "network.h"

static uv_timer_t timer;
static uv_idle_t idle;
static uv_prepare_t prepare;
static uv_check_t check;
static uv_async_t async;

static void start_timer(uv_loop_t *loop, uv_timer_cb cb, uint64_t timeout) {
  EXPECT_OK(uv_timer_init(loop, &timer));
  EXPECT_OK(uv_timer_start(&timer, cb, timeout, 0));
}

static void start_idle(uv_loop_t *loop, uv_idle_cb cb) {
  EXPECT_OK(uv_idle_init(loop, &idle));
  EXPECT_OK(uv_idle_start(&idle, cb));
}

static void start_prepare(uv_loop_t *loop, uv_prepare_cb cb) {
  EXPECT_OK(uv_prepare_init(loop, &prepare));
  EXPECT_OK(uv_prepare_start(&prepare, cb));
}

static void start_check(uv_loop_t *loop, uv_check_cb cb) {
  EXPECT_OK(uv_check_init(loop, &check));
  EXPECT_OK(uv_check_start(&check, cb));
}

static uv_metrics_t metrics_of(uv_loop_t *loop) {
  uv_metrics_t metrics;
  EXPECT_OK(uv_metrics_info(loop, &metrics));
  return metrics;
}

TEST(an_empty_loop_returns_at_once_in_every_mode) {
  EXPECT(!uv_loop_alive(loop));
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT_EQ(uv_run(loop, UV_RUN_ONCE), 0);
  EXPECT_EQ(uv_run(loop, UV_RUN_NOWAIT), 0);
  EXPECT_EQ(metrics_of(loop).loop_count, 0);
  EXPECT_EQ(uv_loop_size(), sizeof *loop);
}

TEST_BARE(init_needs_no_cleared_memory_and_keeps_the_data) {
  uv_loop_t loop;
  for (int round = 0; round < 2; round++) {
    memset(&loop, 0xa5, sizeof loop);
    uv_loop_set_data(&loop, &timer);
    EXPECT_OK(uv_loop_init(&loop));
    EXPECT(uv_loop_get_data(&loop) == &timer);
    start_timer(&loop, note_timer, 0);
    AWAIT_NOTES(&loop, "timer");
    close_all(&loop);
    EXPECT_OK(uv_loop_close(&loop));
    EXPECT(loop.data == &timer);
  }
}

TEST_BARE(the_default_loop_is_one_loop_and_comes_back_after_closing) {
  for (int round = 0; round < 2; round++) {
    uv_loop_t *loop = uv_default_loop();
    EXPECT(loop && loop == uv_default_loop());
    start_timer(loop, note_timer, 0);
    AWAIT_NOTES(loop, "timer");
    close_all(loop);
    EXPECT_OK(uv_loop_close(loop));
  }
}

TEST_BARE(a_loop_from_uv_loop_new_runs) {
  uv_loop_t *loop = uv_loop_new();
  EXPECT(loop);
  start_timer(loop, note_timer, 0);
  AWAIT_NOTES(loop, "timer");
  close_all(loop);
  uv_loop_delete(loop);
}

TEST(close_is_refused_until_the_last_close_callback) {
  EXPECT_OK(uv_timer_init(loop, &timer));
  uv_unref(HANDLE_OF(&timer));
  EXPECT_ERROR(uv_loop_close(loop), UV_EBUSY);
  CLOSE(&timer, note_close);
  EXPECT_ERROR(uv_loop_close(loop), UV_EBUSY);
  AWAIT_NOTES(loop, "close");
}

static void do_nothing(uv_work_t *work) {
  (void)work;
}

TEST(a_request_keeps_the_loop_alive_and_open) {
  uv_work_t work;
  EXPECT_OK(uv_queue_work(loop, &work, do_nothing, NULL));
  EXPECT(uv_loop_alive(loop));
  EXPECT_EQ(loop->active_reqs.count, 1);
  EXPECT_ERROR(uv_loop_close(loop), UV_EBUSY);
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT_EQ(loop->active_reqs.count, 0);
}

TEST(only_an_active_referenced_or_closing_handle_keeps_the_loop_alive) {
  EXPECT_OK(uv_timer_init(loop, &timer));
  EXPECT(!uv_loop_alive(loop));
  EXPECT_OK(uv_timer_start(&timer, note_timer, 0, 0));
  EXPECT(uv_loop_alive(loop));
  EXPECT_EQ(loop->active_handles, 1);
  uv_unref(HANDLE_OF(&timer));
  EXPECT_EQ(loop->active_handles, 0);
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT_NOTES("");
  CLOSE(&timer, note_close);
  EXPECT(uv_loop_alive(loop));
  AWAIT_NOTES(loop, "close");
  EXPECT(!uv_loop_alive(loop));
}

static void start_every_phase(uv_loop_t *loop) {
  static uv_timer_t closing;
  start_check(loop, note_check);
  start_timer(loop, note_timer, 0);
  EXPECT_OK(uv_timer_init(loop, &closing));
  CLOSE(&closing, note_close);
  EXPECT_OK(uv_async_init(loop, &async, note_async));
  EXPECT_OK(uv_async_send(&async));
  start_prepare(loop, note_prepare);
  start_idle(loop, note_idle);
}

TEST(one_iteration_ends_with_the_timers) {
  start_every_phase(loop);
  EXPECT_NE(uv_run(loop, UV_RUN_ONCE), 0);
  EXPECT_NOTES("idle prepare async check close timer");
  EXPECT_NE(uv_run(loop, UV_RUN_NOWAIT), 0);
  EXPECT_NOTES("idle prepare check");
  close_all(loop);
}

static void stop_from_check(uv_check_t *handle) {
  note("stop");
  uv_stop(handle->loop);
}

TEST(the_default_mode_runs_due_timers_first_and_stop_finishes_the_iteration) {
  start_every_phase(loop);
  EXPECT_OK(uv_check_stop(&check));
  EXPECT_OK(uv_check_start(&check, stop_from_check));
  EXPECT_NE(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT_NOTES("timer idle prepare async stop close");
  EXPECT_EQ(loop->stop_flag, 0);
  close_all(loop);
}

TEST(stop_before_run_skips_that_run_only) {
  start_timer(loop, note_timer, 0);
  uv_stop(loop);
  EXPECT_EQ(loop->stop_flag, 1);
  EXPECT_NE(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT_NOTES("");
  uv_run(loop, UV_RUN_DEFAULT);
  EXPECT_NOTES("timer");
  close_all(loop);
}

static void stop_from_prepare(uv_prepare_t *handle) {
  uv_stop(handle->loop);
}

TEST(stop_before_the_poll_keeps_it_from_blocking) {
  start_prepare(loop, stop_from_prepare);
  start_check(loop, note_check);
  EXPECT_NE(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT_NOTES("check");
  close_all(loop);
}

static void stop_from_timer(uv_timer_t *handle) {
  uv_stop(handle->loop);
}

TEST(stop_from_the_first_timer_pass_skips_the_iteration) {
  start_timer(loop, stop_from_timer, 0);
  start_idle(loop, note_idle);
  EXPECT_NE(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT_NOTES("");
  close_all(loop);
}

TEST(once_blocks_for_a_timer_and_nowait_does_not) {
  start_timer(loop, note_timer, 3600000);
  EXPECT_NE(uv_run(loop, UV_RUN_NOWAIT), 0);
  EXPECT_NOTES("");
  EXPECT_OK(uv_timer_start(&timer, note_timer, 20, 0));
  EXPECT_EQ(uv_run(loop, UV_RUN_ONCE), 0);
  EXPECT_NOTES("timer");
  close_all(loop);
}

static void stop_idling(uv_idle_t *handle) {
  EXPECT_OK(uv_idle_stop(handle));
}

TEST(once_does_not_block_after_an_idle_callback) {
  start_timer(loop, note_timer, 3600000);
  start_idle(loop, stop_idling);
  EXPECT_NE(uv_run(loop, UV_RUN_ONCE), 0);
  close_all(loop);
}

TEST(the_time_is_cached_until_updated) {
  uint64_t before = uv_now(loop);
  uv_sleep(20);
  EXPECT_EQ(uv_now(loop), before);
  uv_update_time(loop);
  EXPECT_GE(uv_now(loop), before + 10);
  before = uv_now(loop);
  uv_sleep(20);
  uv_run(loop, UV_RUN_NOWAIT);
  EXPECT_GE(uv_now(loop), before + 10);
}

TEST(the_backend_timeout_is_how_long_the_poll_would_block) {
  EXPECT_EQ(uv_backend_timeout(loop), 0);
  EXPECT_OK(uv_async_init(loop, &async, NULL));
  uv_run(loop, UV_RUN_NOWAIT);
  EXPECT_EQ(uv_backend_timeout(loop), -1);
  start_timer(loop, note_timer, 5000);
  EXPECT_EQ(uv_backend_timeout(loop), 5000);
  EXPECT_OK(uv_timer_start(&timer, note_timer, 9000, 0));
  EXPECT_EQ(uv_backend_timeout(loop), 9000);
  EXPECT_OK(uv_timer_start(&timer, note_timer, UINT64_MAX, 0));
  EXPECT_EQ(uv_backend_timeout(loop), INT32_MAX);
  start_idle(loop, note_idle);
  EXPECT_EQ(uv_backend_timeout(loop), 0);
  EXPECT_OK(uv_idle_stop(&idle));
  uv_stop(loop);
  EXPECT_EQ(uv_backend_timeout(loop), 0);
  uv_run(loop, UV_RUN_NOWAIT);
  CLOSE(&idle, NULL);
  EXPECT_EQ(uv_backend_timeout(loop), 0);
  close_all(loop);
}

static void note_type(uv_handle_t *handle, void *argument) {
  note("%s%s", (const char *)argument, uv_handle_type_name(handle->type));
}

TEST(walk_visits_handles_in_order_until_their_close_callbacks) {
  uv_walk(loop, note_type, "");
  EXPECT_NOTES("");
  EXPECT_OK(uv_check_init(loop, &check));
  EXPECT_OK(uv_timer_init(loop, &timer));
  EXPECT_OK(uv_async_init(loop, &async, NULL));
  CLOSE(&timer, NULL);
  uv_walk(loop, note_type, "+");
  EXPECT_NOTES("+check +timer +async");
  uv_run(loop, UV_RUN_NOWAIT);
  uv_walk(loop, note_type, "");
  EXPECT_NOTES("check async");
  close_all(loop);
}

static void add_a_handle(uv_handle_t *handle, void *argument) {
  note_type(handle, argument);
  EXPECT_OK(uv_idle_init(handle->loop, &idle));
}

TEST(walk_leaves_out_a_handle_made_meanwhile) {
  EXPECT_OK(uv_timer_init(loop, &timer));
  uv_walk(loop, add_a_handle, "");
  EXPECT_NOTES("timer");
  close_all(loop);
}

TEST(metrics_count_iterations_and_events) {
  EXPECT_OK(uv_async_init(loop, &async, note_async));
  for (int i = 0; i < 3; i++)
    uv_run(loop, UV_RUN_NOWAIT);
  EXPECT_EQ(metrics_of(loop).loop_count, 3);
  EXPECT_EQ(metrics_of(loop).events, 0);
  EXPECT_OK(uv_async_send(&async));
  AWAIT_NOTES(loop, "async");
  EXPECT_EQ(metrics_of(loop).loop_count, 4);
  EXPECT_EQ(metrics_of(loop).events, 1);
  close_all(loop);
}

TEST(an_event_that_was_there_before_the_poll_counts_as_waiting) {
  EXPECT_OK(uv_loop_configure(loop, UV_METRICS_IDLE_TIME));
  EXPECT_OK(uv_async_init(loop, &async, note_async));
  EXPECT_OK(uv_async_send(&async));
  AWAIT_NOTES(loop, "async");
  EXPECT_EQ(metrics_of(loop).events_waiting, 1);
  close_all(loop);
}

static void sleep_in_callback(uv_async_t *handle) {
  (void)handle;
  uv_sleep(30);
}

TEST(idle_time_is_the_time_spent_waiting_once_configured) {
  run_for(loop, 5);
  EXPECT_EQ(uv_metrics_idle_time(loop), 0);
  EXPECT_OK(uv_loop_configure(loop, UV_METRICS_IDLE_TIME));
  uint64_t start = uv_hrtime();
  EXPECT_OK(uv_async_init(loop, &async, sleep_in_callback));
  EXPECT_OK(uv_async_send(&async));
  uv_run(loop, UV_RUN_ONCE);
  while (uv_metrics_idle_time(loop) < 10000000)
    run_for(loop, 20);
  EXPECT_LE(uv_metrics_idle_time(loop), uv_hrtime() - start - 25000000);
  close_all(loop);
}

TEST(an_unknown_option_is_refused) {
  EXPECT_ERROR(uv_loop_configure(loop, (uv_loop_option)77), UV_ENOSYS);
}

static void count_to_three(uv_timer_t *handle) {
  if (++*(int *)handle->data == 3)
    CLOSE(handle, NULL);
}

static void run_own_loop(void *count) {
  uv_loop_t loop;
  uv_timer_t own;
  EXPECT_OK(uv_loop_init(&loop));
  EXPECT_OK(uv_timer_init(&loop, &own));
  own.data = count;
  EXPECT_OK(uv_timer_start(&own, count_to_three, 1, 1));
  EXPECT_EQ(uv_run(&loop, UV_RUN_DEFAULT), 0);
  EXPECT_OK(uv_loop_close(&loop));
}

TEST_BARE(many_loops_run_on_many_threads) {
  uv_thread_t threads[16];
  int counts[COUNT_OF(threads)] = {0};
  for (size_t i = 0; i < COUNT_OF(threads); i++)
    EXPECT_OK(uv_thread_create(&threads[i], run_own_loop, &counts[i]));
  for (size_t i = 0; i < COUNT_OF(threads); i++) {
    EXPECT_OK(uv_thread_join(&threads[i]));
    EXPECT_EQ(counts[i], 3);
  }
}

static void run_inner_loop(uv_timer_t *handle) {
  int count = 0;
  (void)handle;
  run_own_loop(&count);
  note("inner:%d", count);
}

TEST(a_callback_may_run_another_loop) {
  start_timer(loop, run_inner_loop, 0);
  AWAIT_NOTES(loop, "inner:3");
  close_all(loop);
}

static void stop_the_loop(uv_timer_t *handle) {
  uv_stop(handle->loop);
}

TEST(a_run_stopped_by_its_first_timers_says_the_loop_was_alive) {
  start_timer(loop, stop_the_loop, 0);
  EXPECT_NE(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  close_all(loop);
}

static void run_again(uv_handle_t *handle) {
  note("alive:%d", uv_loop_alive(handle->loop));
  EXPECT_EQ(uv_run(handle->loop, UV_RUN_DEFAULT), 0);
}

TEST(a_close_callback_can_run_the_loop_while_others_wait_their_turn) {
  start_idle(loop, note_idle);
  start_check(loop, note_check);
  CLOSE(&idle, run_again);
  CLOSE(&check, run_again);
  uv_run(loop, UV_RUN_DEFAULT);
  EXPECT_NOTES("alive:0 alive:0");
}

static void note_events(uv_async_t *handle) {
  note("events:%d", (int)metrics_of(handle->loop).events);
}

TEST(async_handles_are_one_event_which_counts_once_the_poll_is_over) {
  uv_async_t asyncs[3];
  for (size_t i = 0; i < COUNT_OF(asyncs); i++) {
    EXPECT_OK(uv_async_init(loop, &asyncs[i], note_events));
    EXPECT_OK(uv_async_send(&asyncs[i]));
  }
  AWAIT_NOTES(loop, "events:0 events:0 events:0");
  EXPECT_EQ(metrics_of(loop).events, 1);
  close_all(loop);
}

static void close_the_other_and_run(uv_async_t *handle) {
  CLOSE(&async, note_close);
  uv_run(handle->loop, UV_RUN_NOWAIT);
  note("back");
}

TEST(a_nested_run_closes_an_async_handle_that_awaits_its_turn) {
  uv_async_t first;
  EXPECT_OK(uv_async_init(loop, &first, close_the_other_and_run));
  EXPECT_OK(uv_async_init(loop, &async, note_async));
  EXPECT_OK(uv_async_send(&first));
  EXPECT_OK(uv_async_send(&async));
  AWAIT_NOTES(loop, "close back");
  close_all(loop);
}

static void send_and_check(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  (void)buffer;
  if (size > 0) {
    EXPECT_OK(uv_async_send(&async));
    start_check(stream->loop, note_check);
  }
}

TEST(an_async_sent_from_an_io_callback_waits_for_the_next_poll) {
  uv_tcp_t ends[2];
  tcp_pair(loop, &ends[0], &ends[1]);
  EXPECT_OK(uv_async_init(loop, &async, note_async));
  EXPECT_OK(uv_read_start(STREAM_OF(&ends[1]), lend_buffer, send_and_check));
  EXPECT_EQ(uv_try_write(STREAM_OF(&ends[0]), text_buffer("x"), 1), 1);
  AWAIT_NOTES(loop, "check async check");
  close_all(loop);
}
