/* Streams whose descriptor or path is shared with others, who change it behind the loop's back. */
#include "job.h"
#include "network.h"
#include "pty_unix.h"

#include <sys/stat.h>
#include <unistd.h>

static uv_pipe_t ours, theirs;
static uv_write_t request;

static void open_pipe(uv_pipe_t *stream, int descriptor) {
  EXPECT_OK(uv_pipe_init(test_loop(), stream, 0));
  EXPECT_OK(uv_pipe_open(stream, descriptor));
}

static int descriptor_of(const void *handle) {
  int descriptor;
  EXPECT_OK(uv_fileno(handle, &descriptor));
  return descriptor;
}

CHILD(do_nothing) {
  return 0;
}

/* A child's standard descriptors are made blocking, and with them every copy. */
static void share_with_a_child(const void *stream, int slot) {
  static struct job job;
  job_prepare(&job, child_command("do_nothing", NULL));
  memset(job.stdio, 0, sizeof job.stdio);
  job_inherit(&job, slot, descriptor_of(stream));
  EXPECT_OK(uv_spawn(test_loop(), &job.process, &job.options));
  RUN_UNTIL(test_loop(), !uv_is_active(HANDLE_OF(&job.process)));
  EXPECT(!(fcntl(descriptor_of(stream), F_GETFL) & O_NONBLOCK));
}

static void expect_bulk_to_pass(uv_loop_t *loop) {
  DIFFERS("shared-stays-nonblocking");
  share_with_a_child(&ours, STDOUT_FILENO);
  EXPECT_OK(uv_write(&request, STREAM_OF(&ours), bulk_buffer(), 1, note_write));
  EXPECT_GT(ours.write_queue_size, 0);
  EXPECT_OK(uv_read_start(STREAM_OF(&theirs), lend_buffer, bulk_read));
  RUN_UNTIL(loop, bulk_received() == BULK_SIZE);
  AWAIT_NOTES(loop, "write:ok");
  close_all(loop);
}

TEST(a_pipe_that_a_child_was_given_does_not_block_the_loop) {
  int ends[2];
  EXPECT_OK(uv_pipe(ends, 0, 0));
  open_pipe(&ours, ends[1]);
  open_pipe(&theirs, ends[0]);
  expect_bulk_to_pass(loop);
}

TEST(nor_does_a_fifo) {
  EXPECT_OK(mkfifo("fifo", 0600));
  open_pipe(&theirs, open("fifo", O_RDONLY | O_NONBLOCK));
  open_pipe(&ours, open("fifo", O_WRONLY));
  expect_bulk_to_pass(loop);
}

TEST(nor_does_a_socket) {
  pipe_pair(loop, &ours, &theirs, 0);
  expect_bulk_to_pass(loop);
}

TEST(nor_does_a_terminal) {
  int master, terminal;
  open_raw_pty(&master, &terminal);
  open_pipe(&ours, terminal);
  open_pipe(&theirs, master);
  expect_bulk_to_pass(loop);
}

static void lend_two_bytes(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  lend_buffer(handle, suggested, buffer);
  buffer->len = 2;
}

static void expect_a_full_buffer_to_pass(uv_loop_t *loop, int reading, int writing) {
  DIFFERS("shared-stays-nonblocking");
  open_pipe(&ours, reading);
  share_with_a_child(&ours, STDIN_FILENO);
  EXPECT_EQ(write(writing, "ab", 2), 2);
  EXPECT_OK(uv_read_start(STREAM_OF(&ours), lend_two_bytes, note_read));
  AWAIT_NOTES(loop, "read:ab");
  close_all(loop);
}

TEST(reading_a_pipe_that_a_child_was_given_does_not_block) {
  int ends[2];
  EXPECT_OK(uv_pipe(ends, 0, 0));
  expect_a_full_buffer_to_pass(loop, ends[0], ends[1]);
}

TEST(nor_does_reading_a_terminal) {
  int master, terminal;
  open_raw_pty(&master, &terminal);
  expect_a_full_buffer_to_pass(loop, terminal, master);
}

static void accept_and_close(uv_stream_t *server, int status) {
  static uv_tcp_t clients[8];
  static int count;
  EXPECT_OK(status);
  EXPECT_OK(uv_tcp_init(server->loop, &clients[count]));
  EXPECT_OK(uv_accept(server, STREAM_OF(&clients[count++])));
  note("client");
}

TEST(a_listener_that_a_child_was_given_does_not_block) {
  uv_tcp_t server, clients[2];
  uv_connect_t connects[2];
  int port = tcp_listener(loop, &server, accept_and_close);
  share_with_a_child(&server, STDIN_FILENO);
  for (int i = 0; i < 2; i++) {
    EXPECT_OK(uv_tcp_init(loop, &clients[i]));
    EXPECT_OK(uv_tcp_connect(&connects[i], &clients[i], loopback(port), NULL));
  }
  AWAIT_NOTES(loop, "client client");
  close_all(loop);
}

static void keep_status(uv_write_t *write, int status) {
  *(int *)write->data = status;
}

TEST(a_write_to_a_pty_that_nobody_will_read_fails) {
  DIFFERS("pty-hang-up");
  int master, terminal, status = 1;
  open_raw_pty(&master, &terminal);
  open_pipe(&ours, master);
  request.data = &status;
  EXPECT_OK(uv_write(&request, STREAM_OF(&ours), bulk_buffer(), 1, keep_status));
  close(terminal);
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT(status == UV_EPIPE || status == UV_EIO);
  close_all(loop);
}

static void serve(uv_pipe_t *server) {
  EXPECT_OK(uv_pipe_init(test_loop(), server, 0));
  EXPECT_OK(uv_pipe_bind(server, "socket"));
}

TEST(a_server_removes_only_the_file_that_it_made) {
  DIFFERS("pipe-removes-own");
  serve(&ours);
  EXPECT_OK(unlink("socket"));
  serve(&theirs);
  EXPECT_ERROR(uv_pipe_chmod(&ours, UV_WRITABLE), UV_ENOENT);
  CLOSE(&ours, NULL);
  EXPECT_OK(access("socket", F_OK));
  CLOSE(&theirs, NULL);
  EXPECT_NE(access("socket", F_OK), 0);
  close_all(loop);
}

TEST(nor_a_file_of_the_same_name_in_another_folder) {
  DIFFERS("pipe-removes-own");
  serve(&ours);
  EXPECT(mkdir("other", 0700) == 0 && chdir("other") == 0 && mkfifo("socket", 0600) == 0);
  CLOSE(&ours, NULL);
  EXPECT_OK(access("socket", F_OK));
  close_all(loop);
}
