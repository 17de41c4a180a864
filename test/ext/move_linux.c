/* Moving a stream that is on io_uring. */
#include <xuv.h>

#include "tcp_ring.h"

static uv_loop_t other;
static xuv_move_t move;
static uv_tcp_t client, accepted;

static void send_text(const char *text) {
  EXPECT_EQ(uv_try_write(STREAM_OF(&client), text_buffer(text), 1), strlen(text));
}

static void lend_two_bytes(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  lend_buffer(handle, suggested, buffer);
  buffer->len = 2;
}

static void note_move(xuv_move_t *request, int status) {
  note_status(NULL, "move", status);
  EXPECT_OK(uv_read_start(STREAM_OF(request->handle), lend_buffer, note_read));
}

static void move_on_m(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  note_read(stream, size, buffer);
  if (size > 0 && buffer->base[0] == 'm')
    EXPECT_OK(xuv_move(&move, HANDLE_OF(stream), &other, note_move));
}

static void join_ring(uv_loop_t *loop) {
  for (int tries = 0; !is_on_ring(&accepted); tries++) {
    EXPECT_LT(tries, 10);
    send_text("x");
    AWAIT_NOTES(loop, "read:x");
  }
}

static void start(uv_loop_t *loop) {
  SKIP_IF(!has_tcp_ring(), "io_uring is missing or forbidden: TCP needs Linux 6.9");
  EXPECT_OK(uv_loop_init(&other));
  EXPECT_OK(uv_loop_configure(loop, UV_LOOP_USE_IO_URING_SQPOLL));
  EXPECT_OK(uv_loop_configure(&other, UV_LOOP_USE_IO_URING_SQPOLL));
  tcp_pair(loop, &client, &accepted);
  EXPECT_OK(uv_tcp_nodelay(&client, 1));
  EXPECT_OK(uv_read_start(STREAM_OF(&accepted), lend_two_bytes, move_on_m));
  join_ring(loop);
}

static void finish(uv_loop_t *loop) {
  close_all(&other);
  EXPECT_OK(uv_loop_close(&other));
  close_all(loop);
}

TEST(what_the_ring_has_read_ahead_arrives_once_and_the_stream_joins_the_next_ring) {
  start(loop);
  send_text("abmmrest");
  AWAIT_NOTES(loop, "read:ab read:mm");
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  AWAIT_NOTES(&other, "move:ok read:rest");
  join_ring(&other);
  send_text("more");
  AWAIT_NOTES(&other, "read:more");
  finish(loop);
}

TEST(a_reset_that_the_ring_has_taken_is_not_turned_into_an_end) {
  start(loop);
  EXPECT_OK(uv_tcp_close_reset(&client, NULL));
  EXPECT_OK(xuv_move(&move, HANDLE_OF(&accepted), &other, note_move));
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  AWAIT_NOTES(&other, "move:ok read:ECONNRESET");
  finish(loop);
}
