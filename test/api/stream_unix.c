/* Streams on Unix: socket files, descriptor flags, SIGPIPE, and streams over other kinds of file.
 */
#include "network.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

static uv_pipe_t server, client;
static uv_connect_t connecting;
static uv_write_t w1 = {.data = "w1"}, w2 = {.data = "w2"};

static void open_pipe(uv_pipe_t *stream, int descriptor) {
  EXPECT_OK(uv_pipe_init(test_loop(), stream, 0));
  EXPECT_OK(uv_pipe_open(stream, descriptor));
}

static void expect_flags(int descriptor, bool non_blocking) {
  EXPECT_EQ(fcntl(descriptor, F_GETFD), FD_CLOEXEC);
  EXPECT_EQ((fcntl(descriptor, F_GETFL) & O_NONBLOCK) != 0, non_blocking);
}

static int descriptor_of(void *handle) {
  int descriptor;
  EXPECT_OK(uv_fileno(handle, &descriptor));
  return descriptor;
}

TEST_BARE(each_end_of_a_pair_has_its_own_flags_and_is_not_inherited) {
  for (int choice = 0; choice < 4; choice++) {
    int first = choice & 1 ? UV_NONBLOCK_PIPE : 0;
    int second = choice & 2 ? UV_NONBLOCK_PIPE : 0;
    int ends[4];
    EXPECT_OK(uv_pipe(ends, first, second));
    EXPECT_OK(uv_socketpair(SOCK_DGRAM, 0, ends + 2, first, second));
    for (int i = 0; i < 4; i++)
      expect_flags(ends[i], i % 2 ? second : first);
  }
  int ends[2];
  EXPECT_LT(uv_socketpair(SOCK_STREAM, 12345, ends, 0, 0), 0);
}

TEST(sockets_do_not_block_and_are_not_inherited) {
  uv_tcp_t ends[2];
  uv_udp_t udp;
  uv_tcp_t copy;
  tcp_pair(loop, &ends[0], &ends[1]);
  pipe_pair(loop, &client, &server, 1);
  udp_bound(loop, &udp);
  EXPECT_EQ(uv_try_write2(STREAM_OF(&client), text_buffer("h"), 1, STREAM_OF(&ends[0])), 1);
  EXPECT_OK(uv_read_start(STREAM_OF(&server), lend_buffer, note_read));
  AWAIT_NOTES(loop, "read:h");
  EXPECT_OK(uv_tcp_init(loop, &copy));
  EXPECT_OK(uv_accept(STREAM_OF(&server), STREAM_OF(&copy)));
  void *handles[] = {&ends[0], &ends[1], &client, &server, &udp, &copy};
  for (size_t i = 0; i < COUNT_OF(handles); i++)
    expect_flags(descriptor_of(handles[i]), true);
  EXPECT_EQ(client.io_watcher.fd, descriptor_of(&client));
  EXPECT_EQ(udp.io_watcher.fd, descriptor_of(&udp));
  close_all(loop);
}

TEST(close_closes_the_descriptor_at_once_unless_it_is_standard) {
  int ends[2];
  EXPECT_EQ(pipe(ends), 0);
  EXPECT_EQ(dup2(ends[0], STDIN_FILENO), STDIN_FILENO);
  open_pipe(&server, STDIN_FILENO);
  open_pipe(&client, ends[1]);
  CLOSE(&server, NULL);
  CLOSE(&client, NULL);
  EXPECT_NE(fcntl(STDIN_FILENO, F_GETFD), -1);
  EXPECT_EQ(fcntl(ends[1], F_GETFD), -1);
  close_all(loop);
}

TEST(a_descriptor_that_the_loop_watches_cannot_be_opened_again) {
  uv_pipe_t again;
  uv_tcp_t tcp;
  uv_udp_t udp;
  pipe_pair(loop, &client, &server, 0);
  EXPECT_OK(uv_read_start(STREAM_OF(&server), lend_buffer, note_read));
  EXPECT_OK(uv_pipe_init(loop, &again, 0));
  EXPECT_OK(uv_tcp_init(loop, &tcp));
  EXPECT_OK(uv_udp_init(loop, &udp));
  EXPECT_ERROR(uv_pipe_open(&again, descriptor_of(&server)), UV_EEXIST);
  EXPECT_ERROR(uv_tcp_open(&tcp, descriptor_of(&server)), UV_EEXIST);
  EXPECT_ERROR(uv_udp_open(&udp, descriptor_of(&server)), UV_EEXIST);
  close_all(loop);
}

TEST(the_socket_file_takes_chmod_and_goes_with_its_server) {
  struct stat status;
  umask(077);
  EXPECT_OK(uv_pipe_init(loop, &server, 0));
  EXPECT_OK(uv_pipe_bind2(&server, "socket-and-more", 6, 0));
  EXPECT_STR(server.pipe_fname, "socket");
  EXPECT_OK(uv_pipe_chmod(&server, UV_READABLE));
  DIFFERS("pipe-chmod-adds");
  EXPECT_EQ(stat("socket", &status), 0);
  EXPECT_EQ(status.st_mode & 0777, 0744);
  EXPECT_OK(uv_pipe_chmod(&server, UV_WRITABLE));
  EXPECT_EQ(stat("socket", &status), 0);
  EXPECT_EQ(status.st_mode & 0777, 0766);
  CLOSE(&server, NULL);
  EXPECT_EQ(access("socket", F_OK), -1);
  close_all(loop);
}

TEST(a_long_name_is_refused_rather_than_cut) {
  char name[300];
  memset(name, 'n', sizeof name);
  EXPECT_OK(uv_pipe_init(loop, &server, 0));
  EXPECT_OK(uv_pipe_init(loop, &client, 0));
  EXPECT_ERROR(uv_pipe_bind2(&server, name, sizeof name, UV_PIPE_NO_TRUNCATE), UV_EINVAL);
  EXPECT_ERROR(uv_pipe_connect2(&connecting, &client, name, sizeof name, UV_PIPE_NO_TRUNCATE, NULL),
               UV_EINVAL);
  DIFFERS("long-pipe-name");
  EXPECT_ERROR(uv_pipe_bind2(&server, name, sizeof name, 0), UV_EINVAL);
  EXPECT_ERROR(uv_pipe_connect2(&connecting, &client, name, sizeof name, 0, NULL), UV_EINVAL);
  close_all(loop);
}

#ifdef __linux__
TEST(a_socket_in_a_deep_folder_has_its_whole_path) {
  char path[300];
  char found[sizeof path];
  size_t size = sizeof found;
  int split = snprintf(path, sizeof path, "%0200d", 0);
  DIFFERS("long-pipe-name");
  EXPECT_OK(mkdir(path, 0700));
  (void)snprintf(path + split, sizeof path - (size_t)split, "/%082d", 0);
  EXPECT_OK(uv_pipe_init(loop, &server, 0));
  EXPECT_OK(uv_pipe_init(loop, &client, 0));
  EXPECT_ERROR(uv_pipe_bind2(&server, path, strlen(path), UV_PIPE_NO_TRUNCATE), UV_EINVAL);
  EXPECT_OK(uv_pipe_bind(&server, path));
  EXPECT_OK(uv_pipe_getsockname(&server, found, &size));
  EXPECT_STR(found, path);
  EXPECT_OK(uv_pipe_chmod(&server, UV_WRITABLE));
  EXPECT_OK(uv_listen(STREAM_OF(&server), 1, note_connection));
  uv_pipe_connect(&connecting, &client, path, note_connect);
  RUN_UNTIL(loop, strstr(notes(), "connect:ok") && strstr(notes(), "connection:ok"));
  EXPECT_OK(access(path, F_OK));
  close_all(loop);
  EXPECT_EQ(access(path, F_OK), -1);
}

TEST(an_empty_name_has_the_kernel_pick_one) {
  char name[64];
  size_t size = sizeof name;
  EXPECT_OK(uv_pipe_init(loop, &server, 0));
  EXPECT_OK(uv_pipe_bind(&server, ""));
  EXPECT_OK(uv_pipe_getsockname(&server, name, &size));
  EXPECT_EQ(size, 6);
  EXPECT_EQ(name[0], 0);
  close_all(loop);
}

TEST(an_abstract_name_may_hold_any_byte_and_has_no_file) {
  char name[64], found[64];
  size_t length = (size_t)snprintf(name, sizeof name, "%cxuv%c%d", 0, 0, getpid());
  size_t size = length;
  EXPECT_OK(uv_pipe_init(loop, &server, 0));
  EXPECT_OK(uv_pipe_init(loop, &client, 0));
  EXPECT_OK(uv_pipe_bind2(&server, name, length, 0));
  EXPECT_STR(server.pipe_fname, NULL);
  EXPECT_OK(uv_listen(STREAM_OF(&server), 1, note_connection));
  EXPECT_OK(uv_pipe_connect2(&connecting, &client, name, length, 0, NULL));
  AWAIT_NOTES(loop, "connection:ok");
  EXPECT_OK(uv_pipe_getpeername(&client, found, &size));
  EXPECT_EQ(size, length);
  EXPECT_MEM(found, name, length);
  close_all(loop);
}
#endif

TEST(a_pipe_handle_writes_to_a_regular_file) {
  struct stat status;
  open_pipe(&client, open("file", O_CREAT | O_WRONLY, 0600));
  EXPECT_OK(uv_write(&w1, STREAM_OF(&client), text_buffer("text"), 1, note_write));
  AWAIT_NOTES(loop, "w1:write:ok");
  EXPECT_EQ(stat("file", &status), 0);
  EXPECT_EQ(status.st_size, 4);
  close_all(loop);
}

TEST(shutting_down_what_is_no_socket_delivers_an_error) {
  uv_shutdown_t ending = {0};
  int ends[2];
  EXPECT_EQ(pipe(ends), 0);
  open_pipe(&client, ends[1]);
  EXPECT_OK(uv_shutdown(&ending, STREAM_OF(&client), note_shutdown));
  AWAIT_NOTES(loop, "shutdown:ENOTSOCK");
  close_all(loop);
}

TEST(write_errors_are_delivered_to_each_request) {
  EXPECT(signal(SIGPIPE, SIG_IGN) != SIG_ERR);
  pipe_pair(loop, &client, &server, 0);
  EXPECT_OK(uv_write(&w1, STREAM_OF(&client), bulk_buffer(), 1, note_write));
  EXPECT_OK(uv_write(&w2, STREAM_OF(&client), text_buffer("x"), 1, note_write));
  CLOSE(&server, NULL);
  AWAIT_NOTES(loop, "w1:write:EPIPE w2:write:EPIPE");
  EXPECT_EQ(client.write_queue_size, 0);
  EXPECT_OK(uv_write(&w1, STREAM_OF(&client), text_buffer("x"), 1, note_write));
  AWAIT_NOTES(loop, "w1:write:EPIPE");
  EXPECT_ERROR(uv_try_write(STREAM_OF(&client), text_buffer("x"), 1), UV_EPIPE);
  close_all(loop);
}

TEST(a_true_pipe_keeps_sigpipe) {
  int ends[2], status;
  EXPECT_EQ(pipe(ends), 0);
  close(ends[0]);
  open_pipe(&client, ends[1]);
  pid_t child = fork();
  if (child == 0)
    _exit(uv_try_write(STREAM_OF(&client), text_buffer("x"), 1));
  EXPECT_EQ(waitpid(child, &status, 0), child);
  EXPECT(WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE);
  close_all(loop);
}

TEST(an_opened_socket_raises_no_sigpipe) {
  int ends[2];
  DIFFERS("no-sigpipe");
  EXPECT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
  close(ends[0]);
  open_pipe(&client, ends[1]);
  EXPECT_ERROR(uv_try_write(STREAM_OF(&client), text_buffer("x"), 1), UV_EPIPE);
  close_all(loop);
}

static volatile sig_atomic_t broken_pipes;

static void count_broken_pipe(int signum) {
  (void)signum;
  broken_pipes++;
}

/* A child of Node.js has such an output. */
TEST(a_socket_that_is_the_standard_output_raises_sigpipe) {
  int ends[2];
  int output = dup(STDOUT_FILENO);
  EXPECT(signal(SIGPIPE, count_broken_pipe) != SIG_ERR);
  EXPECT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
  EXPECT_EQ(dup2(ends[1], STDOUT_FILENO), STDOUT_FILENO);
  EXPECT_OK(close(ends[0]) | close(ends[1]));
  open_pipe(&client, STDOUT_FILENO);
  EXPECT_ERROR(uv_try_write(STREAM_OF(&client), text_buffer("x"), 1), UV_EPIPE);
  close_all(loop);
  EXPECT_EQ(dup2(output, STDOUT_FILENO), STDOUT_FILENO);
  EXPECT_OK(close(output));
  EXPECT_EQ(broken_pipes, 1);
}

static void drain(void *descriptor) {
  char space[65536];
  while (read(*(int *)descriptor, space, sizeof space) > 0)
    continue;
}

TEST(a_blocking_stream_writes_everything_before_returning) {
  uv_thread_t reader;
  int ends[2];
  EXPECT_EQ(pipe(ends), 0);
  open_pipe(&client, ends[1]);
  EXPECT_OK(uv_stream_set_blocking(STREAM_OF(&client), 1));
  EXPECT_OK(uv_thread_create(&reader, drain, &ends[0]));
  EXPECT_OK(uv_write(&w1, STREAM_OF(&client), bulk_buffer(), 1, note_write));
  EXPECT_EQ(client.write_queue_size, 0);
  close_all(loop);
  EXPECT_NOTES("w1:write:ok");
  EXPECT_OK(uv_thread_join(&reader));
}

TEST(a_finished_write_is_called_before_the_idle_phase) {
  uv_idle_t idle = {0};
  pipe_pair(loop, &client, &server, 0);
  EXPECT_OK(uv_idle_init(loop, &idle));
  EXPECT_OK(uv_idle_start(&idle, note_idle));
  EXPECT_OK(uv_read_start(STREAM_OF(&server), lend_buffer, note_read));
  EXPECT_OK(uv_write(&w1, STREAM_OF(&client), text_buffer("x"), 1, note_write));
  uv_run(loop, UV_RUN_ONCE);
  EXPECT_NOTES("w1:write:ok idle read:x");
  close_all(loop);
}

static void note_write_and_close(uv_write_t *request, int status) {
  note_write(request, status);
  CLOSE(request->handle, note_close);
}

TEST(closing_for_a_failed_write_cancels_those_behind_it) {
  EXPECT(signal(SIGPIPE, SIG_IGN) != SIG_ERR);
  pipe_pair(loop, &client, &server, 0);
  EXPECT_OK(uv_write(&w1, STREAM_OF(&client), bulk_buffer(), 1, note_write_and_close));
  EXPECT_OK(uv_write(&w2, STREAM_OF(&client), text_buffer("x"), 1, note_write));
  CLOSE(&server, NULL);
  AWAIT_NOTES(loop, "w1:write:EPIPE w2:write:ECANCELED close");
}

static void note_queue_size(uv_connect_t *request, int status) {
  EXPECT_OK(status);
  EXPECT_OK(uv_write(&w2, request->handle, text_buffer("cd"), 1, note_write));
  note("queued:%d", (int)request->handle->write_queue_size);
}

TEST(writes_made_during_a_connect_leave_at_the_poll_after_it) {
  EXPECT_OK(uv_pipe_init(loop, &server, 0));
  EXPECT_OK(uv_pipe_bind(&server, "socket"));
  EXPECT_EQ(listen(descriptor_of(&server), 1), 0);
  EXPECT_OK(uv_pipe_init(loop, &client, 0));
  uv_pipe_connect(&connecting, &client, "socket", note_queue_size);
  EXPECT_OK(uv_write(&w1, STREAM_OF(&client), text_buffer("ab"), 1, note_write));
  uv_run(loop, UV_RUN_ONCE);
  EXPECT_NOTES("queued:4");
  AWAIT_NOTES(loop, "w1:write:ok w2:write:ok");
  close_all(loop);
}

TEST(a_pipe_that_was_refused_can_connect_again) {
  EXPECT_OK(uv_pipe_init(loop, &client, 0));
  uv_pipe_connect(&connecting, &client, "socket", note_connect);
  AWAIT_NOTES(loop, "connect:ENOENT");
  EXPECT_OK(uv_pipe_init(loop, &server, 0));
  EXPECT_OK(uv_pipe_bind(&server, "socket"));
  EXPECT_EQ(listen(descriptor_of(&server), 1), 0);
  uv_pipe_connect(&connecting, &client, "socket", note_connect);
  AWAIT_NOTES(loop, "connect:ok");
  DIFFERS("pipe-connects-again");
  EXPECT_EQ(uv_try_write(STREAM_OF(&client), text_buffer("x"), 1), 1);
  close_all(loop);
}

TEST(only_a_queued_write_needs_an_ipc_pipe_to_pass_a_handle) {
  uv_udp_t udp;
  udp_bound(loop, &udp);
  pipe_pair(loop, &client, &server, 0);
  EXPECT_ERROR(uv_write2(&w1, STREAM_OF(&client), text_buffer("x"), 1, STREAM_OF(&udp), NULL),
               UV_EINVAL);
  EXPECT_EQ(uv_try_write2(STREAM_OF(&client), text_buffer("x"), 1, STREAM_OF(&udp)), 1);
  close_all(loop);
}

TEST(an_unopened_handle_is_refused_before_the_pipe_is_tried) {
  DIFFERS("sent-handle-checked-first");
  uv_udp_t unopened;
  int ends[2];
  EXPECT_EQ(pipe(ends), 0);
  open_pipe(&server, ends[0]);
  open_pipe(&client, ends[1]);
  EXPECT_OK(uv_udp_init(loop, &unopened));
  EXPECT_ERROR(uv_try_write2(STREAM_OF(&client), text_buffer("x"), 1, STREAM_OF(&unopened)),
               UV_EBADF);
  close_all(loop);
}

TEST(an_ipc_pipe_that_is_no_socket_cannot_be_read) {
  int ends[2];
  EXPECT_EQ(pipe(ends), 0);
  EXPECT_EQ(write(ends[1], "x", 1), 1);
  EXPECT_OK(uv_pipe_init(loop, &client, 1));
  EXPECT_OK(uv_pipe_open(&client, ends[0]));
  EXPECT_OK(uv_read_start(STREAM_OF(&client), lend_buffer, note_read));
  AWAIT_NOTES(loop, "read:ENOTSOCK");
  close_all(loop);
}

TEST(a_blocking_write_of_very_many_buffers_is_whole) {
  DIFFERS("blocking-writes-whole");
  static uv_buf_t buffers[3000];
  for (size_t i = 0; i < COUNT_OF(buffers); i++)
    buffers[i] = *text_buffer("x");
  pipe_pair(loop, &client, &server, 0);
  EXPECT_OK(uv_stream_set_blocking(STREAM_OF(&client), 1));
  EXPECT_OK(uv_write(&w1, STREAM_OF(&client), buffers, COUNT_OF(buffers), note_write));
  EXPECT_EQ(client.write_queue_size, 0);
  close_all(loop);
}

TEST(a_new_reader_does_not_shorten_the_backend_timeout) {
  DIFFERS("backend-always-current");
  pipe_pair(loop, &client, &server, 0);
  EXPECT_OK(uv_read_start(STREAM_OF(&client), lend_buffer, note_read));
  EXPECT_EQ(uv_backend_timeout(loop), -1);
  close_all(loop);
}
