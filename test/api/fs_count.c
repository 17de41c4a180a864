/* Transfers of more bytes than an int can count. The null device takes them without looking. */
#include <limits.h>

#include "fs.h"

enum {
  PIECE = 1 << 20,
  PIECES = 2304 + 4096 /* 6.25 GiB, of which the first 2,304 make 2.25 */
};

static uv_buf_t pieces[PIECES];

static uv_file prepare(uv_loop_t *loop) {
  static char bytes[PIECE];
  for (size_t i = 0; i < PIECES; i++)
    pieces[i] = uv_buf_init(bytes, PIECE);
  request_loop = loop;
  return open_file(on_windows() ? "\\\\.\\NUL" : "/dev/null", UV_FS_O_WRONLY);
}

static void expect_nearly_the_most(int64_t returned) {
  EXPECT_GT(returned, INT_MAX - PIECE);
  EXPECT_EQ(returned, request.result);
  uv_fs_req_cleanup(&request);
}

TEST(a_write_without_a_callback_stops_at_a_count_that_it_can_return) {
  DIFFERS("fs-count-fits");
  uv_file null = prepare(loop);
  expect_nearly_the_most(FS(write, null, pieces, 2304, -1));
  expect_nearly_the_most(FS(write, null, pieces, 4096 + 1, -1));
}

TEST(a_write_with_a_callback_is_whole_if_its_result_can_say_so) {
  DIFFERS("fs-count-fits");
  uv_file null = prepare(loop);
  request_callback = on_request;
  EXPECT_EQ(FS(write, null, pieces, PIECES, -1),
            sizeof(ssize_t) > 4 ? (int64_t)PIECES * PIECE : INT_MAX);
  uv_fs_req_cleanup(&request);
}

#ifndef _WIN32 /* which has no device that gives bytes */
TEST(a_sendfile_without_a_callback_stops_at_a_count_that_it_can_return) {
  DIFFERS("fs-count-fits");
  uv_file null = prepare(loop);
  uv_file zeros = open_file("/dev/zero", UV_FS_O_RDONLY);
  expect_nearly_the_most(FS(sendfile, null, zeros, 0, (size_t)2304 * PIECE));
}
#endif

FS_TEST(a_read_goes_on_past_any_number_of_empty_buffers) {
  DIFFERS("fs-empty-buffers");
  char text[8] = "";
  pieces[PIECES - 1] = uv_buf_init(text, 7);
  make_file("file", "content");
  uv_file file = open_file("file", UV_FS_O_RDONLY);
  EXPECT_EQ(FS(read, file, pieces, PIECES, 0), 7);
  EXPECT_STR(text, "content");
  EXPECT_OK(FS(close, file));
}
