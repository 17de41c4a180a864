/* What every kind of stream promises. The file that includes this names its kinds by defining three
 * macros, each of which applies STREAM_CASE to a test for some of them:
 *
 *   ON_TEXT        needs only short text to go from `sender` to `receiver`
 *   ON_BYTES       also any bytes, and back-pressure
 *   ON_CONNECTION  also the other direction, shutting down, and seeing the peer close */
#ifndef TEST_STREAM_CONTRACT_H
#define TEST_STREAM_CONTRACT_H

#include "network.h"

static uv_stream_t *sender, *receiver;
static bool is_filter;
static uv_write_t w1 = {.data = "w1"}, w2 = {.data = "w2"}, w3 = {.data = "w3"};
static uv_shutdown_t ending;

/* open_KIND(loop) sets `sender` and `receiver`. */
#define STREAM_CASE(kind, name)                                                                    \
  TEST(kind##_##name) {                                                                            \
    open_##kind(loop);                                                                             \
    name(loop);                                                                                    \
    close_all(loop);                                                                               \
  }

#define CONTRACT(kinds, name)                                                                      \
  static inline void name(uv_loop_t *loop);                                                        \
  kinds(name) static inline void name(uv_loop_t *loop TEST_UNUSED)

static inline bool is_windows_tcp(void) {
  return on_windows() && sender->type == UV_TCP && !test_simulator;
}

static inline void write_text(uv_write_t *request, const char *text, uv_write_cb cb) {
  EXPECT_OK(uv_write(request, sender, text_buffer(text), 1, cb));
}

static inline void read_with(uv_read_cb cb) {
  EXPECT_OK(uv_read_start(receiver, lend_buffer, cb));
}

/* Writes and waits until the text can be read. */
static inline void deliver(const char *text) {
  write_text(&w1, text, note_write);
  AWAIT_NOTES(sender->loop, "w1:write:ok");
}

/* Leaves w1 in the queue, since nobody reads. */
static inline void block_writes(void) {
  SKIP_IF(is_windows_tcp() && !under_wine(), "Windows takes a send of any size whole");
  EXPECT_OK(uv_write(&w1, sender, bulk_buffer(), 1, note_write));
}

static inline bool is_named_pipe(void) {
  return on_windows() && sender->type == UV_NAMED_PIPE;
}

CONTRACT(ON_CONNECTION, a_connected_stream_is_readable_and_writable_and_idle) {
  EXPECT(uv_is_readable(sender) && uv_is_writable(sender));
  EXPECT(uv_is_readable(receiver) && uv_is_writable(receiver));
  EXPECT(!uv_loop_alive(loop));
  CLOSE(sender, NULL);
  EXPECT(!uv_is_readable(sender) && !uv_is_writable(sender));
}

CONTRACT(ON_TEXT, a_write_keeps_the_loop_alive_and_calls_back_later) {
  write_text(&w1, "hello", note_write);
  EXPECT_NOTES("");
  EXPECT(w1.type == UV_WRITE && w1.handle == sender && w1.cb == note_write);
  EXPECT(uv_loop_alive(loop));
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT_NOTES("w1:write:ok");
  read_with(note_read);
  AWAIT_NOTES(loop, "read:hello");
}

CONTRACT(ON_TEXT, writes_finish_in_order_and_may_be_empty) {
  write_text(&w1, "a", note_write);
  write_text(&w2, "", note_write);
  write_text(&w3, "c", note_write);
  AWAIT_NOTES(loop, "w1:write:ok w2:write:ok w3:write:ok");
}

CONTRACT(ON_BYTES, a_vector_is_copied_and_may_be_longer_than_the_system_allows) {
  static uv_buf_t buffers[5000];
  size_t offset = 0;
  for (unsigned i = 0; i < COUNT_OF(buffers); offset += buffers[i++].len)
    buffers[i] = uv_buf_init(bulk_buffer()->base + offset, i % 3 ? i % 701 : 0);
  EXPECT_OK(uv_write(&w1, sender, buffers, COUNT_OF(buffers), note_write));
  memset(buffers, 0, sizeof buffers);
  read_with(bulk_read);
  RUN_UNTIL(loop, bulk_received() == offset);
  AWAIT_NOTES(loop, "w1:write:ok");
}

CONTRACT(ON_BYTES, a_write_waits_for_a_slow_reader_and_counts_what_is_unsent) {
  block_writes();
  settle(loop);
  size_t unsent = uv_stream_get_write_queue_size(sender);
  EXPECT(unsent > 0 && unsent <= BULK_SIZE && unsent == sender->write_queue_size);
  EXPECT_ERROR(uv_try_write(sender, text_buffer("x"), 1), UV_EAGAIN);
  EXPECT_NOTES("");
  read_with(bulk_read);
  AWAIT_NOTES(loop, "w1:write:ok");
  EXPECT_EQ(sender->write_queue_size, 0);
  RUN_UNTIL(loop, bulk_received() == BULK_SIZE);
}

CONTRACT(ON_BYTES, try_write_gives_what_it_wrote_and_queues_nothing) {
  if (is_named_pipe() || is_filter) { /* neither can take part of a write */
    EXPECT_ERROR(uv_try_write(sender, text_buffer("x"), 1), UV_EAGAIN);
    EXPECT(!uv_loop_alive(loop) && sender->write_queue_size == 0);
    return;
  }
  uv_buf_t rest = *bulk_buffer();
  int written;
  EXPECT_EQ(uv_try_write(sender, text_buffer(""), 1), 0);
  while ((written = uv_try_write(sender, &rest, 1)) > 0)
    rest = uv_buf_init(rest.base + written, (unsigned)rest.len - (unsigned)written);
  EXPECT_ERROR(written, UV_EAGAIN);
  EXPECT(!uv_loop_alive(loop) && sender->write_queue_size == 0);
  read_with(bulk_read);
  RUN_UNTIL(loop, bulk_received() == BULK_SIZE - rest.len);
}

CONTRACT(ON_BYTES, closing_cancels_queued_writes_then_the_shutdown_then_calls_back) {
  block_writes();
  write_text(&w2, "x", note_write);
  EXPECT_OK(uv_shutdown(&ending, sender, note_shutdown));
  CLOSE(sender, note_close);
  EXPECT_NOTES("");
  AWAIT_NOTES(loop, "w1:write:ECANCELED w2:write:ECANCELED shutdown:ECANCELED close");
  EXPECT_EQ(sender->write_queue_size, 0);
}

CONTRACT(ON_CONNECTION, a_write_that_went_out_before_the_close_succeeds) {
  write_text(&w1, "bye", note_write);
  CLOSE(sender, note_close);
  AWAIT_NOTES(loop, "w1:write:ok close");
  read_with(note_read);
  AWAIT_NOTES(loop, "read:bye read:EOF");
}

static inline void close_the_sender(uv_write_t *request, int status) {
  note_write(request, status);
  CLOSE(sender, note_close);
}

CONTRACT(ON_BYTES, closing_from_the_last_write_callback_cancels_the_shutdown_at_once) {
  uv_check_t check = {0};
  EXPECT_OK(uv_check_init(loop, &check));
  EXPECT_OK(uv_check_start(&check, note_check));
  write_text(&w1, "x", close_the_sender);
  EXPECT_OK(uv_shutdown(&ending, sender, note_shutdown));
  uv_run(loop, UV_RUN_NOWAIT);
  /* A filter's own close comes an iteration after that of its lower stream. */
  EXPECT_NOTES(is_filter ? "w1:write:ok shutdown:ECANCELED check"
                         : "w1:write:ok shutdown:ECANCELED check close");
  close_all(loop);
}

CONTRACT(ON_CONNECTION, shutdown_waits_for_the_writes) {
  if (is_named_pipe()) /* it cannot be half closed, and ends when its own reader finds it quiet */
    EXPECT_OK(uv_read_start(sender, lend_buffer, bulk_read));
  EXPECT_OK(uv_write(&w1, sender, bulk_buffer(), 1, NULL));
  EXPECT_OK(uv_shutdown(&ending, sender, NULL));
  EXPECT(ending.type == UV_SHUTDOWN && ending.handle == sender);
  read_with(bulk_read);
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT_NOTES(is_named_pipe() ? "bulk:12:EOF bulk:12:EOF" : "bulk:12:EOF");
}

CONTRACT(ON_CONNECTION, after_shutdown_writing_is_refused_and_reading_goes_on) {
  uv_shutdown_t again;
  write_text(&w1, "x", note_write);
  EXPECT_OK(uv_shutdown(&ending, sender, note_shutdown));
  EXPECT(!uv_is_writable(sender) && uv_is_readable(sender));
  EXPECT_ERROR(uv_write(&w2, sender, text_buffer("y"), 1, note_write), UV_EPIPE);
  EXPECT_ERROR(uv_shutdown(&again, sender, note_shutdown), UV_ENOTCONN);
  AWAIT_NOTES(loop, "w1:write:ok shutdown:ok");
  EXPECT_ERROR(uv_try_write(sender, text_buffer("y"), 1), UV_EPIPE);
  SKIP_IF(is_named_pipe(), "a named pipe cannot be half closed");
  read_with(note_read);
  AWAIT_NOTES(loop, "read:x read:EOF");
  EXPECT(uv_is_writable(receiver));
  EXPECT_OK(uv_write(&w2, receiver, text_buffer("reply"), 1, NULL));
  EXPECT_OK(uv_read_start(sender, lend_buffer, note_read));
  AWAIT_NOTES(loop, "read:reply");
}

static inline void shut_down_after_write(uv_write_t *request, int status) {
  note_write(request, status);
  EXPECT_OK(uv_shutdown(&ending, sender, note_shutdown));
}

CONTRACT(ON_CONNECTION, a_write_callback_may_shut_down) {
  write_text(&w1, "x", shut_down_after_write);
  AWAIT_NOTES(loop, "w1:write:ok shutdown:ok");
}

static inline void close_after_write(uv_write_t *request, int status) {
  note_write(request, status);
  CLOSE(sender, note_close);
}

CONTRACT(ON_TEXT, a_write_callback_may_close_while_others_are_due) {
  write_text(&w1, "x", close_after_write);
  write_text(&w2, "y", note_write);
  AWAIT_NOTES(loop, "w1:write:ok w2:write:ok close");
}

static inline void write_again(uv_write_t *request, int status) {
  if (status == 0 && !uv_is_closing(HANDLE_OF(sender)))
    write_text(request, "", write_again);
}

CONTRACT(ON_TEXT, a_chain_of_writes_does_not_starve_timers) {
  write_text(&w1, "", write_again);
  EXPECT_GE(run_for(loop, 3), 1);
}

CONTRACT(ON_TEXT, a_closing_stream_refuses_everything) {
  CLOSE(sender, NULL);
  EXPECT_ERROR(uv_write(&w1, sender, text_buffer("x"), 1, note_write), UV_EBADF);
  EXPECT_ERROR(uv_try_write(sender, text_buffer("x"), 1), UV_EBADF);
  EXPECT_ERROR(uv_shutdown(&ending, sender, note_shutdown), UV_ENOTCONN);
  EXPECT_ERROR(uv_read_start(sender, lend_buffer, note_read), UV_EINVAL);
  EXPECT_ERROR(uv_listen(sender, 1, note_connection), UV_EINVAL);
  EXPECT_OK(uv_read_stop(sender));
}

CONTRACT(ON_TEXT, read_start_checks_its_arguments_and_state) {
  EXPECT_ERROR(uv_read_start(NULL, lend_buffer, note_read), UV_EINVAL);
  EXPECT_ERROR(uv_read_start(receiver, NULL, note_read), UV_EINVAL);
  EXPECT_ERROR(uv_read_start(receiver, lend_buffer, NULL), UV_EINVAL);
  read_with(note_read);
  EXPECT(uv_is_active(HANDLE_OF(receiver)));
  EXPECT_ERROR(uv_read_start(receiver, lend_buffer, note_read), UV_EALREADY);
  EXPECT_OK(uv_read_stop(receiver));
  EXPECT_OK(uv_read_stop(receiver));
  EXPECT(!uv_loop_alive(loop));
}

static inline void lend_two_bytes(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  EXPECT_EQ(suggested, 65536);
  lend_buffer(handle, suggested, buffer);
  buffer->len = 2;
}

static inline void read_once(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  note_read(stream, size, buffer);
  if (size != 0)
    EXPECT_OK(uv_read_stop(stream));
}

CONTRACT(ON_TEXT, stopping_in_the_callback_leaves_the_rest_for_later) {
  deliver("abcde");
  EXPECT_OK(uv_read_start(receiver, lend_two_bytes, read_once));
  AWAIT_NOTES(loop, "read:ab");
  EXPECT_LE(run_for(loop, 5), 3);
  EXPECT_NOTES("");
  EXPECT_OK(uv_read_start(receiver, lend_two_bytes, note_read));
  AWAIT_NOTES(loop, "read:cd read:e");
}

static inline void close_after_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  note_read(stream, size, buffer);
  if (size != 0)
    CLOSE(stream, note_close);
}

CONTRACT(ON_TEXT, closing_in_the_callback_ends_the_reads) {
  deliver("abcde");
  EXPECT_OK(uv_read_start(receiver, lend_two_bytes, close_after_read));
  AWAIT_NOTES(loop, "read:ab close");
}

CONTRACT(ON_TEXT, no_buffer_is_an_error_that_loses_nothing) {
  deliver("kept");
  EXPECT_OK(uv_read_start(receiver, refuse_buffer, read_once));
  AWAIT_NOTES(loop, "read:ENOBUFS");
  read_with(note_read);
  AWAIT_NOTES(loop, "read:kept");
}

static int buffers_out;

static inline void allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  (void)handle, (void)suggested;
  *buffer = uv_buf_init(malloc(2), 2);
  buffers_out++;
}

static inline void release(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  note_read(stream, size, buffer);
  buffers_out -= buffer->base != NULL;
  free(buffer->base);
}

CONTRACT(ON_CONNECTION, every_buffer_comes_back_and_the_end_stops_the_reading) {
  deliver("abcd");
  EXPECT_OK(uv_read_start(receiver, allocate, release));
  AWAIT_NOTES(loop, "read:ab read:cd");
  CLOSE(sender, NULL);
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT_NOTES("read:EOF");
  EXPECT_EQ(buffers_out, 0);
  EXPECT(!uv_is_active(HANDLE_OF(receiver)));
}

CONTRACT(ON_CONNECTION, reading_again_after_the_end_gives_the_end_again) {
  CLOSE(sender, NULL);
  for (int round = 0; round < 2; round++) {
    read_with(note_read);
    AWAIT_NOTES(loop, "read:EOF");
  }
}

CONTRACT(ON_CONNECTION, a_stream_that_is_not_read_does_not_spin_when_its_peer_goes) {
  read_with(note_read);
  settle(loop);
  EXPECT_OK(uv_read_stop(receiver));
  CLOSE(sender, NULL);
  EXPECT_LE(run_for(loop, 20), 4);
  EXPECT_NOTES("");
}

static inline void keep_status(uv_write_t *request, int status) {
  *(int *)request->data = status;
}

CONTRACT(ON_CONNECTION, writing_to_a_peer_that_has_gone_is_an_error_and_no_signal) {
  DIFFERS("no-sigpipe");
  int status = 0;
  uv_write_t request = {.data = &status};
  CLOSE(receiver, NULL);
  while (status == 0) {
    write_text(&request, "x", keep_status);
    uv_run(loop, UV_RUN_DEFAULT);
  }
  EXPECT(status == UV_EPIPE || status == UV_ECONNRESET ||
         (on_windows() && status == UV_ECONNABORTED));
  EXPECT_EQ(sender->write_queue_size, 0);
  EXPECT_LT(uv_try_write(sender, text_buffer("x"), 1), 0);
}

CONTRACT(ON_TEXT, an_absurd_count_of_buffers_is_refused) {
  EXPECT_ERROR(uv_write(&w1, sender, text_buffer("x"), (unsigned)-1, note_write), UV_EINVAL);
  EXPECT_ERROR(uv_try_write(sender, text_buffer("x"), 1024 * 1024 + 1), UV_EINVAL);
}

CONTRACT(ON_TEXT, write2_needs_an_ipc_pipe) {
  EXPECT_ERROR(uv_write2(&w1, sender, text_buffer("x"), 1, receiver, note_write), UV_EINVAL);
  EXPECT_OK(uv_write2(&w1, sender, text_buffer("x"), 1, NULL, note_write));
  AWAIT_NOTES(loop, "w1:write:ok");
}

CONTRACT(ON_CONNECTION, a_blocking_write_is_done_on_return_but_calls_back_later) {
  if (sender->type == UV_STREAM || is_windows_tcp()) {
    EXPECT_ERROR(uv_stream_set_blocking(sender, 1), UV_EINVAL);
    return;
  }
  EXPECT_OK(uv_stream_set_blocking(sender, 1));
  write_text(&w1, "x", note_write);
  EXPECT_EQ(sender->write_queue_size, 0);
  EXPECT_NOTES("");
  AWAIT_NOTES(loop, "w1:write:ok");
}

#endif
