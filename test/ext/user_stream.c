/* What is particular to users' streams, filters and memory pairs. stream_contract.c has the rest.
 */
#include "stream_kinds.h"

static struct stream_end ends[2];
static xuv_stream_t stream;
static uv_write_t request;
static ssize_t answer;

static ssize_t read_answer(xuv_stream_t *self, const uv_buf_t *buffer) {
  (void)self;
  memset(buffer->base, 'x', buffer->len);
  return answer;
}

static ssize_t write_answer(xuv_stream_t *self, const uv_buf_t *buffers, unsigned count) {
  (void)self, (void)buffers, (void)count;
  return answer;
}

static void note_closing(xuv_stream_t *self) {
  (void)self;
  note("closing");
}

static const xuv_stream_ops_t answering = {
    .read = read_answer, .write = write_answer, .close = note_closing};

TEST(a_table_decides_the_directions) {
  static const xuv_stream_ops_t none = {0}, source = {.read = read_answer};
  uv_os_fd_t fd;
  EXPECT_ERROR(xuv_stream_init(loop, &stream, NULL), UV_EINVAL);
  EXPECT_ERROR(xuv_stream_init(loop, &stream, &none), UV_EINVAL);
  EXPECT_OK(xuv_stream_init(loop, &stream, &source));
  EXPECT(stream.type == UV_STREAM && stream.ops == &source && !stream.lower);
  EXPECT(uv_is_readable(STREAM_OF(&stream)) && !uv_is_writable(STREAM_OF(&stream)));
  EXPECT_ERROR(uv_write(&request, STREAM_OF(&stream), text_buffer("x"), 1, NULL), UV_EPIPE);
  EXPECT_ERROR(uv_fileno(HANDLE_OF(&stream), &fd), UV_EINVAL);
  EXPECT_ERROR(uv_listen(STREAM_OF(&stream), 1, note_connection), UV_EINVAL);
  EXPECT_ERROR(xuv_stream_ready(&stream, UV_DISCONNECT), UV_EINVAL);
  EXPECT_ERROR(xuv_filter_write(&stream, text_buffer("x"), 1), UV_EINVAL);
  close_all(loop);
}

TEST(a_callback_that_cannot_go_on_is_not_tried_until_it_is_ready) {
  EXPECT_OK(xuv_stream_init(loop, &stream, &answering));
  answer = UV_EAGAIN;
  EXPECT_OK(uv_write(&request, STREAM_OF(&stream), text_buffer("x"), 1, note_write));
  EXPECT_OK(uv_read_start(STREAM_OF(&stream), lend_buffer, note_read));
  settle(loop);
  answer = 1;
  EXPECT_LE(run_for(loop, 5), 3);
  EXPECT_NOTES("");
  EXPECT_OK(xuv_stream_ready(&stream, UV_WRITABLE));
  EXPECT_NOTES("");
  AWAIT_NOTES(loop, "write:ok");
  answer = 0;
  EXPECT_OK(xuv_stream_ready(&stream, UV_READABLE));
  AWAIT_NOTES(loop, "read:EOF");
  CLOSE(&stream, note_close);
  EXPECT_NOTES("closing");
  AWAIT_NOTES(loop, "close");
}

TEST(a_count_that_cannot_be_is_an_error) {
  EXPECT_OK(xuv_stream_init(loop, &stream, &answering));
  answer = 1 << 20;
  EXPECT_OK(uv_write(&request, STREAM_OF(&stream), text_buffer("x"), 1, note_write));
  EXPECT_OK(uv_read_start(STREAM_OF(&stream), lend_buffer, note_read));
  AWAIT_NOTES(loop, "write:EINVAL read:EINVAL");
  close_all(loop);
}

static void ignore_input(uv_stream_t *from, ssize_t size, const uv_buf_t *buffer) {
  (void)from, (void)buffer;
  EXPECT_EQ(size, answer);
}

TEST(an_endless_source_starves_no_timer_and_obeys_unref) {
  EXPECT_OK(xuv_stream_init(loop, &stream, &answering));
  answer = 65536;
  EXPECT_OK(uv_read_start(STREAM_OF(&stream), lend_buffer, ignore_input));
  EXPECT_GE(run_for(loop, 3), 1);
  uv_unref(HANDLE_OF(&stream));
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  close_all(loop);
}

static void note_pump(xuv_pump_t *pump, int status) {
  note_status(pump->data, "pump", status);
}

TEST(a_pump_says_that_a_stream_with_no_shutdown_was_not_told_of_the_end) {
  xuv_pump_t pump = {0};
  EXPECT_OK(xuv_stream_init(loop, &stream, &answering));
  answer = UV_EOF;
  EXPECT_OK(xuv_pump(&pump, STREAM_OF(&stream), STREAM_OF(&stream), note_pump));
  AWAIT_NOTES(loop, "pump:ENOTSOCK");
  close_all(loop);
}

TEST(a_pair_holds_its_capacity_and_no_more) {
  xuv_stream_t other;
  EXPECT_ERROR(xuv_stream_pair(loop, &stream, &stream, 0), UV_EINVAL);
  EXPECT_ERROR(xuv_stream_pair(loop, &stream, &other, SIZE_MAX), UV_EINVAL);
  EXPECT_OK(xuv_stream_pair(loop, &stream, &other, 3));
  EXPECT_EQ(uv_try_write(STREAM_OF(&stream), text_buffer("abcde"), 1), 3);
  EXPECT_ERROR(uv_try_write(STREAM_OF(&stream), text_buffer("de"), 1), UV_EAGAIN);
  close_all(loop);
  EXPECT_OK(xuv_stream_pair(loop, &stream, &other, 0));
  EXPECT_EQ(uv_try_write(STREAM_OF(&stream), bulk_buffer(), 1), 65536);
  close_all(loop);
}

/* Filters */

static void count_handle(uv_handle_t *handle, void *count) {
  (void)handle;
  ++*(int *)count;
}

TEST(a_filter_owns_its_lower_stream) {
  int handles = 0;
  make_filtered_tcp(loop, ends);
  uv_stream_t *lower = STREAM_OF(&ends[0].base);
  EXPECT(ends[0].filters[0].stream.lower == lower);
  uv_walk(loop, count_handle, &handles);
  EXPECT_EQ(handles, 2);
  EXPECT_ERROR(uv_read_start(lower, lend_buffer, note_read), UV_EALREADY);
  EXPECT_ERROR(xuv_filter_init(&stream, lower, &answering), UV_EBUSY);
  EXPECT_ERROR(xuv_filter_read(&ends[0].filters[0].stream, text_buffer("x")), UV_EINVAL);
  CLOSE(ends[0].top, note_close);
  EXPECT(uv_is_closing(HANDLE_OF(lower)));
  AWAIT_NOTES(loop, "close");
  memset(&ends[0], 0xff, sizeof ends[0]);
  EXPECT_OK(uv_read_start(ends[1].top, lend_buffer, note_read));
  AWAIT_NOTES(loop, "read:EOF");
  close_all(loop);
}

TEST(a_filter_needs_a_stream_that_can_do_its_work) {
  uv_tcp_t fresh;
  EXPECT_OK(uv_tcp_init(loop, &fresh));
  EXPECT_ERROR(xuv_filter_init(&stream, STREAM_OF(&fresh), NULL), UV_EINVAL);
  EXPECT_ERROR(xuv_filter_init(&stream, STREAM_OF(&fresh), &answering), UV_ENOTCONN);
  CLOSE(&fresh, NULL);
  EXPECT_ERROR(xuv_filter_init(&stream, STREAM_OF(&fresh), &answering), UV_EINVAL);
  close_all(loop);
}

TEST(resetting_the_lower_stream_ends_what_the_filter_is_doing) {
  make_filtered_tcp(loop, ends);
  EXPECT_OK(uv_write(&request, ends[0].top, bulk_buffer(), 1, note_write));
  EXPECT_OK(uv_read_start(ends[0].top, lend_buffer, note_read));
  settle(loop);
  EXPECT_OK(uv_tcp_close_reset(&ends[0].base.os.tcp, NULL));
  uv_run(loop, UV_RUN_DEFAULT);
  EXPECT(strstr(notes(), "read:ECANCELED") && strstr(notes(), "write:ECANCELED"));
  close_all(loop);
}

TEST(back_pressure_passes_through_a_filter_in_both_directions) {
  make_twice_filtered(loop, ends);
  EXPECT_OK(uv_write(&request, ends[0].top, bulk_buffer(), 1, NULL));
  EXPECT_OK(uv_read_start(ends[1].top, lend_buffer, bulk_read));
  RUN_UNTIL(loop, bulk_received() > 0);
  EXPECT_OK(uv_read_stop(ends[1].top));
  EXPECT_LE(run_for(loop, 5), 10);
  EXPECT_LE(BULK_SIZE - ends[0].top->write_queue_size - bulk_received(), 3 * 65536);
  close_all(loop);
}

static void close_when_written(uv_write_t *write, int status) {
  EXPECT_OK(status);
  CLOSE(write->handle, NULL);
}

TEST(a_filter_that_is_closed_as_its_write_ends_loses_nothing) {
  make_twice_filtered(loop, ends);
  EXPECT_OK(uv_write(&request, ends[0].top, bulk_buffer(), 1, close_when_written));
  EXPECT_OK(uv_read_start(ends[1].top, lend_buffer, bulk_read));
  AWAIT_NOTES(loop, "bulk:12:EOF");
  close_all(loop);
}

static void accept_filtered(uv_stream_t *server, int status) {
  EXPECT_OK(status);
  EXPECT_OK(uv_accept(server, ends[1].top));
}

TEST(a_write_drives_a_handshake_on_a_stream_that_is_still_connecting) {
  static const xuv_stream_ops_t ops = {.read = inverter_read, .write = inverter_write};
  uv_tcp_t server;
  uv_connect_t connect;
  struct inverter *filter = &ends[0].filters[0];
  clear_ends(ends);
  EXPECT_OK(uv_tcp_init(loop, &ends[0].base.os.tcp));
  EXPECT_OK(uv_tcp_init(loop, &ends[1].base.os.tcp));
  int port = tcp_listener(loop, &server, accept_filtered);
  EXPECT_OK(uv_tcp_connect(&connect, &ends[0].base.os.tcp, loopback(port), NULL));
  filter->must_greet = filter->awaits_greeting = true;
  EXPECT_OK(xuv_filter_init(&filter->stream, ends[0].top, &ops));
  EXPECT_OK(uv_write(&request, STREAM_OF(filter), text_buffer("\x9e"), 1, note_write));
  RUN_UNTIL(loop, uv_is_readable(ends[1].top));
  EXPECT_OK(uv_read_start(ends[1].top, lend_buffer, note_read));
  AWAIT_NOTES(loop, "read:G");
  EXPECT_EQ(uv_try_write(ends[1].top, text_buffer("G"), 1), 1);
  AWAIT_NOTES(loop, "write:ok read:a");
  close_all(loop);
}

/* It answers each byte with many, and gives its reader nothing. */
static ssize_t read_and_reply(xuv_stream_t *self, const uv_buf_t *buffer) {
  uv_buf_t byte = uv_buf_init(buffer->base, 1);
  uv_buf_t reply = uv_buf_init(bulk_buffer()->base + 65536 * answer, 65536);
  ssize_t size = xuv_filter_read(self, &byte);
  if (size == 1 && ++answer)
    EXPECT_OK(xuv_filter_write(self, &reply, 1));
  return size == 1 ? UV_EAGAIN : size;
}

TEST(a_peer_that_reads_no_replies_cannot_make_them_pile_up) {
  static const xuv_stream_ops_t ops = {.read = read_and_reply};
  uv_buf_t requests = uv_buf_init(bulk_buffer()->base, BULK_SIZE / 65536);
  make_memory(loop, ends);
  EXPECT_OK(xuv_filter_init(&stream, ends[0].top, &ops));
  EXPECT_OK(uv_read_start(STREAM_OF(&stream), lend_buffer, note_read));
  EXPECT_EQ(uv_try_write(ends[1].top, &requests, 1), requests.len);
  RUN_UNTIL(loop, answer > 4);
  EXPECT_LE(run_for(loop, 5), 4);
  EXPECT_EQ(answer, 5);
  EXPECT_OK(uv_read_start(ends[1].top, lend_buffer, bulk_read));
  RUN_UNTIL(loop, bulk_received() == BULK_SIZE);
  close_all(loop);
}
