/* Idle, read, write and connect timeouts. */
#include "stream_kinds.h"

static struct stream_end ends[2];
static uv_stream_t *near_end, *far_end;
static uv_write_t request;

static void use(void (*make)(uv_loop_t *loop, struct stream_end ends[2]), xuv_clock_mode clock) {
  make(test_loop(), ends);
  near_end = ends[0].top;
  far_end = ends[1].top;
  EXPECT_OK(xuv_set_clock(test_loop(), clock));
}

static void note_late_read(uv_stream_t *stream) {
  (void)stream;
  note("no input");
}

static void note_late_write(uv_stream_t *stream) {
  (void)stream;
  note("no progress");
}

static void note_idle_stream(uv_stream_t *stream) {
  (void)stream;
  note("idle");
}

static void pass_ms(uv_loop_t *loop, uint64_t ms) {
  EXPECT_OK(xuv_clock_advance(loop, ms * 1000000));
  settle(loop);
}

TEST(reads_and_writes_put_off_the_idle_timeout) {
  use(make_tcp, XUV_CLOCK_MANUAL);
  EXPECT_ERROR(xuv_stream_set_idle_timeout(near_end, 100, NULL), UV_EINVAL);
  EXPECT_OK(xuv_stream_set_idle_timeout(near_end, 100, note_idle_stream));
  EXPECT(!uv_loop_alive(loop));
  EXPECT_OK(uv_read_start(near_end, lend_buffer, note_read));
  pass_ms(loop, 99);
  EXPECT_EQ(uv_try_write(near_end, text_buffer("out"), 1), 3);
  pass_ms(loop, 99);
  EXPECT_EQ(uv_try_write(far_end, text_buffer("in"), 1), 2);
  AWAIT_NOTES(loop, "read:in");
  pass_ms(loop, 99);
  EXPECT_NOTES("");
  pass_ms(loop, 1);
  pass_ms(loop, 1000);
  EXPECT_NOTES("idle");

  EXPECT_OK(xuv_stream_set_idle_timeout(near_end, 100, note_idle_stream));
  EXPECT_OK(xuv_stream_set_idle_timeout(near_end, 0, NULL));
  pass_ms(loop, 1000);
  EXPECT_NOTES("");
  close_all(loop);
}

TEST(the_read_timeout_counts_only_input_and_only_while_reading) {
  use(make_tcp, XUV_CLOCK_MANUAL);
  EXPECT_ERROR(xuv_stream_set_read_timeout(near_end, 100, NULL), UV_EINVAL);
  EXPECT_OK(xuv_stream_set_read_timeout(near_end, 100, note_late_read));
  pass_ms(loop, 1000);
  EXPECT_OK(uv_read_start(near_end, lend_buffer, note_read));
  pass_ms(loop, 99);
  EXPECT_EQ(uv_try_write(far_end, text_buffer("in"), 1), 2);
  AWAIT_NOTES(loop, "read:in");
  pass_ms(loop, 99);
  EXPECT_EQ(uv_try_write(near_end, text_buffer("out"), 1), 3);
  EXPECT_NOTES("");
  pass_ms(loop, 1);
  EXPECT_NOTES("no input");
  pass_ms(loop, 1000);
  EXPECT_NOTES("");
  close_all(loop);
}

static void read_one_buffer(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  bulk_read(stream, size, buffer);
  if (size > 0)
    uv_read_stop(stream);
}

static void take(uv_alloc_cb lend) {
  EXPECT_OK(uv_read_start(far_end, lend, read_one_buffer));
  RUN_UNTIL(test_loop(), !uv_is_active(HANDLE_OF(far_end)));
  settle(test_loop());
}

TEST(the_write_timeout_counts_only_output_and_only_while_some_waits) {
  use(make_conduit, XUV_CLOCK_MANUAL);
  EXPECT_OK(xuv_stream_set_write_timeout(near_end, 100, note_late_write));
  EXPECT_OK(uv_read_start(near_end, lend_buffer, note_read));
  pass_ms(loop, 1000);
  EXPECT_OK(uv_write(&request, near_end, bulk_buffer(), 1, NULL));
  for (int round = 0; round < 3; round++) {
    pass_ms(loop, 99);
    take(lend_buffer);
  }
  pass_ms(loop, 99);
  uv_write_t reply;
  EXPECT_OK(uv_write(&reply, far_end, text_buffer("in"), 1, NULL));
  AWAIT_NOTES(loop, "read:in");
  pass_ms(loop, 1);
  EXPECT_NOTES("no progress");
  close_all(loop);
}

TEST(bytes_that_leave_the_stream_under_a_filter_are_progress) {
  use(make_conduit, XUV_CLOCK_MANUAL);
  add_filters(ends, false);
  near_end = ends[0].top;
  far_end = ends[1].top;
  EXPECT_OK(xuv_stream_set_write_timeout(near_end, 100, note_late_write));
  EXPECT_OK(uv_write(&request, near_end, bulk_buffer(), 1, NULL));
  for (int round = 0; round < 5; round++) {
    take(lend_buffer);
    pass_ms(loop, 99);
  }
  EXPECT_EQ(near_end->write_queue_size, BULK_SIZE);
  EXPECT_NOTES("");
  pass_ms(loop, 100);
  EXPECT_NOTES("no progress");
  close_all(loop);
}

#ifdef __linux__
static void lend_a_little(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  lend_buffer(handle, suggested, buffer);
  buffer->len = 1000;
}

/* Each round takes too little for the loop to be told that there is room. */
static void expect_slow_reader_to_count(uv_loop_t *loop, uv_alloc_cb lend, int reads) {
  EXPECT_OK(uv_write(&request, near_end, bulk_buffer(), 1, NULL));
  EXPECT_OK(xuv_stream_set_idle_timeout(near_end, 200, note_idle_stream));
  size_t queued = near_end->write_queue_size;
  for (int round = 0; round < 3; round++) {
    for (int i = 0; i < reads; i++)
      take(lend);
    pass_ms(loop, 150);
  }
  EXPECT_EQ(near_end->write_queue_size, queued);
  EXPECT_NOTES("");
  for (int i = 0; i < 4 && !notes()[0]; i++)
    pass_ms(loop, 100);
  EXPECT_NOTES("idle");
  close_all(loop);
}

TEST(bytes_that_leave_a_sockets_send_queue_are_traffic) {
  SKIP_IF(under_qemu(), "QEMU does not pass on the question of unsent bytes");
  use(make_tcp, XUV_CLOCK_MANUAL);
  EXPECT_OK(uv_recv_buffer_size(HANDLE_OF(far_end), &(int){65536}));
  expect_slow_reader_to_count(loop, lend_buffer, 3);
}

TEST(bytes_that_leave_a_pipe_are_traffic) {
  use(make_os_pipe, XUV_CLOCK_MANUAL);
  expect_slow_reader_to_count(loop, lend_a_little, 1);
}
#endif

/* A loop that is late */

static void block_then_send(uv_check_t *check) {
  uv_sleep(30);
  EXPECT_OK(uv_write(&request, check->data, text_buffer("in time"), 1, NULL));
  uv_check_stop(check);
}

static void read_and_relax(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  note_read(stream, size, buffer);
  EXPECT_OK(xuv_stream_set_idle_timeout(stream, 0, NULL));
  EXPECT_OK(xuv_stream_set_read_timeout(stream, 0, NULL));
}

static void expect_input_first(uv_loop_t *loop) {
  uv_check_t check = {.data = far_end};
  EXPECT_OK(uv_read_start(near_end, lend_buffer, read_and_relax));
  settle(loop);
  EXPECT_OK(xuv_stream_set_idle_timeout(near_end, 10, note_idle_stream));
  EXPECT_OK(xuv_stream_set_read_timeout(near_end, 10, note_late_read));
  uv_check_init(loop, &check);
  uv_check_start(&check, block_then_send);
  uv_run(loop, UV_RUN_NOWAIT);
  AWAIT_NOTES(loop, "read:in time");
  close_all(loop);
}

TEST(input_that_came_while_the_loop_was_blocked_is_in_time) {
  use(make_tcp, XUV_CLOCK_REAL);
  expect_input_first(loop);
}

TEST(the_same_holds_through_filters) {
  use(make_twice_filtered, XUV_CLOCK_REAL);
  expect_input_first(loop);
}

TEST(traffic_at_the_end_of_a_long_callback_starts_the_whole_wait_anew) {
  use(make_memory, XUV_CLOCK_REAL);
  EXPECT_OK(uv_read_start(near_end, lend_buffer, note_read));
  EXPECT_OK(xuv_stream_set_idle_timeout(near_end, 20, note_idle_stream));
  uv_sleep(30);
  uint64_t sent_at = uv_hrtime();
  EXPECT_EQ(uv_try_write(near_end, text_buffer("out"), 1), 3);
  AWAIT_NOTES(loop, "idle");
  EXPECT_GE(uv_hrtime() - sent_at, 20 * 1000000);
  close_all(loop);
}

static void ignore_client(uv_stream_t *server, int status) {
  (void)server;
  EXPECT_OK(status);
}

TEST(a_connect_that_succeeded_while_the_loop_was_blocked_is_in_time) {
  uv_tcp_t server, client;
  uv_connect_t connect = {0};
  int port = tcp_listener(loop, &server, ignore_client);
  EXPECT_OK(uv_tcp_init(loop, &client));
  EXPECT_OK(uv_tcp_connect(&connect, &client, loopback(port), note_connect));
  EXPECT_OK(xuv_connect_set_timeout(&connect, 10));
  uv_sleep(on_windows() ? 300 : 30);
  uv_unref(HANDLE_OF(&server));
  uv_run(loop, UV_RUN_DEFAULT);
  EXPECT_NOTES("connect:ok");
  close_all(loop);
}
