/* Pipes: names, pairs, and passing handles. */
#include "network.h"
#include "systems.h"

static uv_pipe_t server, client, accepted;
static uv_connect_t connecting;
static uv_write_t writing;

static void listen_on(uv_loop_t *loop, uv_connection_cb cb) {
  EXPECT_OK(uv_pipe_init(loop, &server, 0));
  EXPECT_OK(uv_pipe_init(loop, &client, 0));
  EXPECT_OK(uv_pipe_bind(&server, pipe_name()));
  EXPECT_OK(uv_listen(STREAM_OF(&server), 4, cb));
}

static void ignore_connection(uv_stream_t *listener, int status) {
  (void)listener;
  EXPECT_OK(status);
}

TEST(a_name_has_one_server) {
  SKIP_IF(under_wine(), "Wine ignores FILE_FLAG_FIRST_PIPE_INSTANCE");
  listen_on(loop, note_connection);
  EXPECT_ERROR(uv_pipe_bind(&client, pipe_name()), UV_EADDRINUSE);
  close_all(loop);
}

TEST(a_handle_binds_once_and_closing_frees_its_name) {
  listen_on(loop, note_connection);
  EXPECT_ERROR(uv_pipe_bind(&server, pipe_name()), UV_EINVAL);
  CLOSE(&server, NULL);
  uv_run(loop, UV_RUN_DEFAULT);
  EXPECT_ERROR(uv_pipe_bind(&server, pipe_name()), UV_EINVAL);
  EXPECT_OK(uv_pipe_bind(&client, pipe_name()));
  close_all(loop);
}

TEST(bad_names_and_flags_are_refused) {
  const char *name = pipe_name();
  EXPECT_OK(uv_pipe_init(loop, &server, 0));
  EXPECT_ERROR(uv_listen(STREAM_OF(&server), 1, note_connection), UV_EINVAL);
  EXPECT_ERROR(uv_pipe_bind(&server, "missing/folder"), UV_EACCES);
  EXPECT_ERROR(uv_pipe_bind2(&server, NULL, 1, 0), UV_EINVAL);
  EXPECT_ERROR(uv_pipe_bind2(&server, name, strlen(name), 2), UV_EINVAL);
  EXPECT_ERROR(uv_pipe_connect2(&connecting, &server, NULL, 1, 0, note_connect), UV_EINVAL);
  EXPECT_ERROR(uv_pipe_connect2(&connecting, &server, name, 0, 0, note_connect), UV_EINVAL);
  EXPECT_ERROR(uv_pipe_connect2(&connecting, &server, name, 3, 2, note_connect), UV_EINVAL);
  EXPECT_ERROR(uv_pipe_connect2(&connecting, &server, "a\0b", 3, 0, note_connect), UV_EINVAL);
  EXPECT(!uv_loop_alive(loop));
  close_all(loop);
}

TEST(connect_delivers_every_error) {
  EXPECT_OK(uv_pipe_init(loop, &client, 0));
  uv_pipe_connect(&connecting, &client, "", note_connect);
  EXPECT_NOTES("");
  AWAIT_NOTES(loop, "connect:EINVAL");
  uv_pipe_connect(&connecting, &client, pipe_name(), note_connect);
  AWAIT_NOTES(loop, "connect:ENOENT");
  EXPECT_OK(
      uv_pipe_connect2(&connecting, &client, pipe_name(), strlen(pipe_name()), 0, note_connect));
  AWAIT_NOTES(loop, "connect:ENOENT");
  close_all(loop);
}

TEST(closing_cancels_a_connect) {
  listen_on(loop, ignore_connection);
  uv_pipe_connect(&connecting, &client, pipe_name(), note_connect);
  CLOSE(&client, note_close);
  AWAIT_NOTES(loop, "connect:ECANCELED close");
  close_all(loop);
}

TEST(names_are_reported_with_their_length_or_the_size_needed) {
  char name[256];
  size_t size = sizeof name;
  listen_on(loop, ignore_connection);
  EXPECT_ERROR(uv_pipe_getsockname(&client, name, &size), UV_EBADF);
  size = strlen(pipe_name());
  EXPECT_ERROR(uv_pipe_getsockname(&server, name, &size), UV_ENOBUFS);
  EXPECT_EQ(size, strlen(pipe_name()) + 1);
  EXPECT_OK(uv_pipe_getsockname(&server, name, &size));
  EXPECT_EQ(size, strlen(pipe_name()));
  EXPECT_STR(name, pipe_name());
  EXPECT_ERROR(uv_pipe_getpeername(&server, name, &size), UV_ENOTCONN);
  EXPECT_ERROR(uv_pipe_getsockname(&server, NULL, &size), UV_EINVAL);
  EXPECT_ERROR(uv_pipe_getsockname(&server, name, NULL), UV_EINVAL);

  uv_pipe_connect(&connecting, &client, pipe_name(), note_connect);
  AWAIT_NOTES(loop, "connect:ok");
  size = sizeof name;
  EXPECT_OK(uv_pipe_getpeername(&client, name, &size));
  EXPECT_STR(name, pipe_name());
  size = sizeof name;
  EXPECT_OK(uv_pipe_getsockname(&client, name, &size));
  EXPECT_EQ(size, 0);
  close_all(loop);
}

static void accept_and_drop(uv_stream_t *listener, int status) {
  static uv_pipe_t servants[12];
  static size_t count;
  EXPECT_OK(status);
  EXPECT_OK(uv_pipe_init(listener->loop, &servants[count], 0));
  EXPECT_OK(uv_accept(listener, STREAM_OF(&servants[count])));
  if (++count == COUNT_OF(servants))
    note("served");
}

TEST(more_clients_than_pending_instances_are_all_served) {
  static uv_pipe_t clients[12];
  static uv_connect_t requests[12];
  EXPECT_OK(uv_pipe_init(loop, &server, 0));
  uv_pipe_pending_instances(&server, 2);
  EXPECT_OK(uv_pipe_bind(&server, pipe_name()));
  EXPECT_OK(uv_listen(STREAM_OF(&server), 16, accept_and_drop));
  for (size_t i = 0; i < COUNT_OF(clients); i++) {
    EXPECT_OK(uv_pipe_init(loop, &clients[i], 0));
    uv_pipe_connect(&requests[i], &clients[i], pipe_name(), NULL);
  }
  AWAIT_NOTES(loop, "served");
  close_all(loop);
}

TEST(chmod_needs_a_bound_pipe_and_a_known_mode) {
  listen_on(loop, note_connection);
  EXPECT_ERROR(uv_pipe_chmod(&client, UV_READABLE), UV_EBADF);
  EXPECT_ERROR(uv_pipe_chmod(&server, 0), UV_EINVAL);
  EXPECT_ERROR(uv_pipe_chmod(&server, 12345), UV_EINVAL);
  EXPECT_OK(uv_pipe_chmod(&server, UV_READABLE | UV_WRITABLE));
  close_all(loop);
}

static void carry_one_way(uv_loop_t *loop, int flags) {
  uv_file ends[2];
  EXPECT_OK(uv_pipe(ends, flags, flags));
  EXPECT_OK(uv_pipe_init(loop, &accepted, 0));
  EXPECT_OK(uv_pipe_init(loop, &client, 0));
  EXPECT_OK(uv_pipe_open(&accepted, ends[0]));
  EXPECT_ERROR(uv_pipe_open(&accepted, ends[1]), UV_EBUSY);
  EXPECT_OK(uv_pipe_open(&client, ends[1]));
  EXPECT(uv_is_readable(STREAM_OF(&accepted)));
  EXPECT_EQ(uv_is_writable(STREAM_OF(&accepted)) != 0, pipes_are_duplex());
  if (!pipes_are_duplex()) {
    EXPECT_ERROR(uv_read_start(STREAM_OF(&client), lend_buffer, note_read), UV_ENOTCONN);
    EXPECT_ERROR(uv_write(&writing, STREAM_OF(&accepted), text_buffer("x"), 1, NULL), UV_EPIPE);
  }
  EXPECT_OK(uv_write(&writing, STREAM_OF(&client), bulk_buffer(), 1, note_write));
  EXPECT_OK(uv_read_start(STREAM_OF(&accepted), lend_buffer, bulk_read));
  AWAIT_NOTES(loop, "write:ok");
  CLOSE(&client, NULL);
  AWAIT_NOTES(loop, "bulk:12:EOF");
  close_all(loop);
}

TEST(a_non_blocking_pair_carries_bytes_one_way) {
  carry_one_way(loop, UV_NONBLOCK_PIPE);
}

TEST(a_blocking_pair_carries_bytes_one_way) {
  carry_one_way(loop, 0);
}

TEST(open_refuses_a_bad_descriptor) {
  EXPECT_OK(uv_pipe_init(loop, &client, 0));
  EXPECT_ERROR(uv_pipe_open(&client, -1), UV_EBADF);
  close_all(loop);
}

TEST(an_ipc_pipe_cannot_listen) {
  EXPECT_OK(uv_pipe_init(loop, &server, 1));
  EXPECT_EQ(server.ipc, 1);
  EXPECT_OK(uv_pipe_bind(&server, pipe_name()));
  EXPECT_ERROR(uv_listen(STREAM_OF(&server), 1, note_connection), UV_EINVAL);
  close_all(loop);
}

static void open_channel(uv_loop_t *loop) {
  pipe_pair(loop, &client, &accepted, 1);
  EXPECT_OK(uv_read_start(STREAM_OF(&accepted), lend_buffer, note_read));
}

static void pass(void *handle, uv_handle_type type) {
  EXPECT_OK(uv_write2(&writing, STREAM_OF(&client), text_buffer("h"), 1, handle, NULL));
  AWAIT_NOTES(client.loop, "read:h");
  RUN_UNTIL(client.loop, client.loop->active_reqs.count == 0);
  EXPECT_EQ(uv_pipe_pending_type(&accepted), type);
}

TEST(a_passed_connection_goes_on_working) {
  uv_tcp_t peer, original, copy = {0};
  open_channel(loop);
  EXPECT_EQ(uv_pipe_pending_count(&accepted), 0);
  EXPECT_EQ(uv_pipe_pending_type(&accepted), UV_UNKNOWN_HANDLE);
  tcp_pair(loop, &peer, &original);
  pass(&original, UV_TCP);
  EXPECT(writing.send_handle == NULL || writing.send_handle == STREAM_OF(&original));
  CLOSE(&original, NULL);
  EXPECT_EQ(uv_pipe_pending_count(&accepted), 1);
  EXPECT_OK(uv_tcp_init(loop, &copy));
  EXPECT_OK(uv_accept(STREAM_OF(&accepted), STREAM_OF(&copy)));
  EXPECT_EQ(uv_pipe_pending_count(&accepted), 0);
  EXPECT_OK(uv_read_start(STREAM_OF(&copy), lend_buffer, note_read));
  EXPECT_OK(uv_write(&writing, STREAM_OF(&peer), text_buffer("through"), 1, NULL));
  AWAIT_NOTES(loop, "read:through");
  close_all(loop);
}

TEST(a_passed_listener_accepts) {
  uv_tcp_t original, peer, copy = {0};
  open_channel(loop);
  EXPECT_OK(uv_tcp_init(loop, &original));
  EXPECT_OK(uv_tcp_bind(&original, loopback(0), 0));
  pass(&original, UV_TCP);
  CLOSE(&original, NULL);
  EXPECT_OK(uv_tcp_init(loop, &copy));
  EXPECT_OK(uv_accept(STREAM_OF(&accepted), STREAM_OF(&copy)));
  EXPECT_OK(uv_listen(STREAM_OF(&copy), 1, note_connection));
  EXPECT_OK(uv_tcp_init(loop, &peer));
  EXPECT_OK(uv_tcp_connect(&connecting, &peer, loopback(tcp_port(&copy)), NULL));
  AWAIT_NOTES(loop, "connection:ok");
  close_all(loop);
}

TEST(passed_handles_queue_in_order_and_the_rest_are_closed_with_the_pipe) {
  uv_tcp_t originals[20], copies[12];
  open_channel(loop);
  for (size_t i = 0; i < COUNT_OF(originals); i++) {
    tcp_listener(loop, &originals[i], note_connection);
    pass(&originals[i], UV_TCP);
    EXPECT_EQ(uv_pipe_pending_count(&accepted), i + 1);
  }
  for (size_t i = 0; i < COUNT_OF(copies); i++) {
    EXPECT_OK(uv_tcp_init(loop, &copies[i]));
    EXPECT_OK(uv_accept(STREAM_OF(&accepted), STREAM_OF(&copies[i])));
    EXPECT_EQ(tcp_port(&copies[i]), tcp_port(&originals[i]));
  }
  int last = tcp_port(&originals[COUNT_OF(originals) - 1]);
  close_all(loop);
  EXPECT_OK(uv_tcp_init(loop, &copies[0]));
  EXPECT_OK(uv_tcp_bind(&copies[0], loopback(last), 0));
  EXPECT_OK(uv_listen(STREAM_OF(&copies[0]), 1, note_connection));
  close_all(loop);
}

TEST(a_handle_without_a_socket_cannot_be_passed) {
  uv_tcp_t empty;
  open_channel(loop);
  EXPECT_OK(uv_tcp_init(loop, &empty));
  EXPECT_ERROR(
      uv_write2(&writing, STREAM_OF(&client), text_buffer("h"), 1, STREAM_OF(&empty), note_write),
      UV_EBADF);
  EXPECT_ERROR(uv_accept(STREAM_OF(&accepted), STREAM_OF(&empty)), UV_EAGAIN);
  close_all(loop);
}

TEST(a_large_write_passes_its_handle_once) {
  uv_tcp_t listener;
  pipe_pair(loop, &client, &accepted, 1);
  tcp_listener(loop, &listener, note_connection);
  EXPECT_OK(uv_write2(&writing, STREAM_OF(&client), bulk_buffer(), 1, STREAM_OF(&listener), NULL));
  EXPECT_OK(uv_read_start(STREAM_OF(&accepted), lend_buffer, bulk_read));
  RUN_UNTIL(loop, bulk_received() == BULK_SIZE);
  EXPECT_EQ(uv_pipe_pending_count(&accepted), 1);
  close_all(loop);
}

TEST(udp_and_pipe_handles_can_be_passed) {
  uv_udp_t udp, udp_copy;
  uv_pipe_t peer, original, copy = {0};
  SKIP_IF(on_windows(), "Windows passes TCP handles only");
  open_channel(loop);
  int port = udp_bound(loop, &udp);
  pass(&udp, UV_UDP);
  EXPECT_OK(uv_udp_init(loop, &udp_copy));
  EXPECT_OK(uv_accept(STREAM_OF(&accepted), STREAM_OF(&udp_copy)));
  EXPECT_EQ(udp_port(&udp_copy), port);

  pipe_pair(loop, &peer, &original, 0);
  pass(&original, UV_NAMED_PIPE);
  EXPECT_OK(uv_pipe_init(loop, &copy, 0));
  EXPECT_OK(uv_accept(STREAM_OF(&accepted), STREAM_OF(&copy)));
  EXPECT_OK(uv_read_start(STREAM_OF(&copy), lend_buffer, note_read));
  EXPECT_EQ(uv_try_write(STREAM_OF(&peer), text_buffer("through"), 1), 7);
  AWAIT_NOTES(loop, "read:through");
  close_all(loop);
}
