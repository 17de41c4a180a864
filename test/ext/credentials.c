/* The peer of a Unix socket or a named pipe. */
#include <xuv.h>

#include "network.h"

#ifndef _WIN32
#  include <unistd.h>
#endif

static uv_pipe_t server, accepted;
static xuv_credentials_t peer;

static void on_connection(uv_stream_t *listener, int status) {
  EXPECT_OK(status);
  EXPECT_OK(uv_accept(listener, STREAM_OF(&accepted)));
  EXPECT_OK(xuv_pipe_peer_credentials(&accepted, &peer));
  CLOSE(&accepted, NULL);
  CLOSE(listener, NULL);
}

static void on_child_exit(uv_process_t *child, int64_t status, int signal) {
  EXPECT(status == 0 && signal == 0);
  CLOSE(child, NULL);
}

static void on_connect(uv_connect_t *request, int status) {
  EXPECT_OK(status);
  EXPECT_OK(uv_read_start(request->handle, lend_buffer, note_read));
}

CHILD(connect_until_closed) {
  uv_pipe_t client = {0};
  uv_connect_t request;
#ifndef _WIN32
  if (as_root())
    EXPECT_OK(setegid(77));
#endif
  EXPECT_OK(uv_pipe_init(uv_default_loop(), &client, 0));
  uv_pipe_connect(&request, &client, argv[0], on_connect);
  return uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}

TEST(a_server_learns_who_has_connected) {
  uv_process_t child;
  char **command = child_command("connect_until_closed", pipe_name(), NULL);
  EXPECT_OK(uv_pipe_init(loop, &server, 0));
  EXPECT_OK(uv_pipe_init(loop, &accepted, 0));
  EXPECT_ERROR(xuv_pipe_peer_credentials(&server, &peer), UV_EBADF);
  EXPECT_OK(uv_pipe_bind(&server, pipe_name()));
  EXPECT_OK(uv_listen(STREAM_OF(&server), 1, on_connection));
  EXPECT_ERROR(xuv_pipe_peer_credentials(&server, &peer), UV_ENOTCONN);
  EXPECT_OK(uv_spawn(
      loop, &child,
      &(uv_process_options_t){.exit_cb = on_child_exit, .file = command[0], .args = command}));
  uv_run(loop, UV_RUN_DEFAULT);
  EXPECT_EQ(peer.pid, child.pid);
#ifdef _WIN32
  EXPECT(peer.uid == -1 && peer.gid == -1);
#else
  EXPECT_EQ(peer.uid, geteuid());
  EXPECT_EQ(peer.gid, as_root() ? 77 : getegid());
#endif
}

TEST(a_client_learns_who_listens) {
  uv_pipe_t client;
  pipe_pair(loop, &client, &accepted, 0);
  EXPECT_ERROR(xuv_pipe_peer_credentials(&client, NULL), UV_EINVAL);
  EXPECT_OK(xuv_pipe_peer_credentials(&client, &peer));
  EXPECT_EQ(peer.pid, uv_os_getpid());
  close_all(loop);
}

#ifndef _WIN32
TEST(only_a_connected_unix_socket_has_credentials) {
  uv_file files[2];
  EXPECT_OK(uv_pipe(files, 0, 0));
  close_socket(files[1]);
  const int fds[] = {files[0], socket(AF_INET, SOCK_STREAM, 0), socket(AF_UNIX, SOCK_STREAM, 0)};
  for (size_t i = 0; i < COUNT_OF(fds); i++) {
    EXPECT_OK(uv_pipe_init(loop, &server, 0));
    EXPECT_OK(uv_pipe_open(&server, fds[i]));
    EXPECT_ERROR(xuv_pipe_peer_credentials(&server, &peer), i < 2 ? UV_ENOTSOCK : UV_ENOTCONN);
    close_all(loop);
  }
}
#endif
