/* The stream contract, over TCP and over a pipe. */
#define ON_CONNECTION(name) STREAM_CASE(tcp, name) STREAM_CASE(pipe, name)
#define ON_BYTES ON_CONNECTION
#define ON_TEXT ON_CONNECTION

#include "network.h"

static void open_tcp(uv_loop_t *loop);
static void open_pipe(uv_loop_t *loop);

#include "stream_contract.h"

static union uv_any_handle ends[2];

static void open_tcp(uv_loop_t *loop) {
  tcp_pair(loop, &ends[0].tcp, &ends[1].tcp);
  sender = &ends[0].stream;
  receiver = &ends[1].stream;
}

static void open_pipe(uv_loop_t *loop) {
  pipe_pair(loop, &ends[0].pipe, &ends[1].pipe, 0);
  sender = &ends[0].stream;
  receiver = &ends[1].stream;
}

TEST(a_stream_with_no_connection_refuses_to_transfer) {
  EXPECT_OK(uv_tcp_init(loop, &ends[0].tcp));
  EXPECT_OK(uv_pipe_init(loop, &ends[1].pipe, 0));
  for (size_t i = 0; i < COUNT_OF(ends); i++) {
    uv_stream_t *stream = &ends[i].stream;
    EXPECT(!uv_is_readable(stream) && !uv_is_writable(stream));
    EXPECT_ERROR(uv_read_start(stream, lend_buffer, note_read), UV_ENOTCONN);
    EXPECT_ERROR(uv_write(&w1, stream, text_buffer("x"), 1, note_write), UV_EBADF);
    EXPECT_ERROR(uv_write(&w1, stream, text_buffer("x"), (unsigned)-1, note_write), UV_EINVAL);
    EXPECT_ERROR(uv_try_write(stream, text_buffer("x"), 1), UV_EBADF);
    EXPECT_ERROR(uv_shutdown(&ending, stream, note_shutdown), UV_ENOTCONN);
  }
  close_all(loop);
}
