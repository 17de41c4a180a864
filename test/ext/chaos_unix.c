/* What chaos must leave whole, because the system promises it. */
#include <limits.h>
#include <sys/socket.h>
#include <unistd.h>

#include "stream_kinds.h"

enum {
  TURNS = 24
};

static void pass_whole(uv_loop_t *loop, struct stream_end ends[2]) {
  EXPECT_OK(xuv_chaos_start(loop, 1));
  EXPECT_OK(uv_read_start(ends[1].top, lend_buffer, note_read));
  for (int turn = 0; turn < TURNS; turn++) {
    EXPECT_EQ(uv_try_write(ends[0].top, text_buffer("message"), 1), 7);
    AWAIT_NOTES(loop, "read:message");
  }
  close_all(loop);
}

TEST(a_socket_that_keeps_messages_apart_is_not_cut) {
  static struct stream_end ends[2];
  int sockets[2];
  clear_ends(ends);
  EXPECT_OK(socketpair(AF_UNIX, SOCK_DGRAM, 0, sockets));
  for (int i = 0; i < 2; i++)
    EXPECT_OK(uv_pipe_init(loop, &ends[i].base.os.pipe, 0) ||
              uv_pipe_open(&ends[i].base.os.pipe, sockets[i]));
  pass_whole(loop, ends);
}

TEST(a_terminal_is_not_cut) {
  static struct stream_end ends[2];
  make_pty(loop, ends);
  pass_whole(loop, ends);
}

/* Gives how many writes of `size` bytes were short. */
static int short_writes(struct stream_end ends[2], unsigned size) {
  static char bytes[2 * PIPE_BUF];
  uv_buf_t all = uv_buf_init(bytes, size);
  int fd;
  int count = 0;
  EXPECT_OK(uv_fileno(HANDLE_OF(ends[1].top), &fd));
  for (int turn = 0; turn < TURNS; turn++) {
    int sent = uv_try_write(ends[0].top, &all, 1);
    EXPECT_EQ(read(fd, bytes, sizeof bytes), sent);
    count += sent < (int)size;
  }
  return count;
}

TEST(a_write_to_a_pipe_is_whole_up_to_pipe_buf_and_a_blocking_one_always) {
  static struct stream_end ends[2];
  make_os_pipe(loop, ends);
  EXPECT_OK(xuv_chaos_start(loop, 1));
  EXPECT_EQ(short_writes(ends, PIPE_BUF), 0);
  EXPECT_GT(short_writes(ends, PIPE_BUF + 1), 0);
  EXPECT_OK(uv_stream_set_blocking(ends[0].top, 1));
  EXPECT_EQ(short_writes(ends, PIPE_BUF + 1), 0);
  close_all(loop);
}
