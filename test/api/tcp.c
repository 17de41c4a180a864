/* TCP: binding, listening, connecting, options and resets. */
#include "network.h"
#include "probes.h"

static uv_tcp_t server, client, accepted;
static uv_connect_t connecting;
static uv_write_t writing;
static uv_shutdown_t ending;

static void connect_to(const struct sockaddr *address, uv_connect_cb cb) {
  if (!client.loop)
    EXPECT_OK(uv_tcp_init(test_loop(), &client));
  EXPECT_OK(uv_tcp_connect(&connecting, &client, address, cb));
}

static void accept_and_read(uv_stream_t *listener, int status) {
  EXPECT_OK(status);
  EXPECT_OK(uv_tcp_init(listener->loop, &accepted));
  EXPECT_OK(uv_accept(listener, STREAM_OF(&accepted)));
  EXPECT_OK(uv_read_start(STREAM_OF(&accepted), lend_buffer, note_read));
}

static void ignore_connection(uv_stream_t *listener, int status) {
  (void)listener;
  EXPECT_OK(status);
}

/* A port that was ours a moment ago, and that nobody listens on. */
static int refusing_port(uv_loop_t *loop) {
  int port = tcp_listener(loop, &server, ignore_connection);
  CLOSE(&server, NULL);
  uv_run(loop, UV_RUN_NOWAIT);
  return port;
}

static int peer_port(const uv_tcp_t *tcp) {
  union address address;
  int size = sizeof address;
  int status = uv_tcp_getpeername(tcp, &address.any, &size);
  return status ? status : port_of(&address);
}

static uv_os_sock_t socket_of(uv_tcp_t *tcp) {
  uv_os_fd_t descriptor;
  NEEDS_OS_SOCKETS();
  EXPECT_OK(uv_fileno(HANDLE_OF(tcp), &descriptor));
  return (uv_os_sock_t)descriptor;
}

static int option_of(uv_tcp_t *tcp, int level, int name) {
  int value = 0;
  socklen_t size = sizeof value;
  EXPECT_EQ(getsockopt(socket_of(tcp), level, name, (char *)&value, &size), 0);
  return value;
}

TEST(init_ex_makes_the_socket_at_once_for_a_known_family) {
  uv_os_fd_t descriptor;
  EXPECT_ERROR(uv_tcp_init_ex(loop, &server, 47), UV_EINVAL);
  EXPECT_ERROR(uv_tcp_init_ex(loop, &server, AF_INET | 0x100), UV_EINVAL);
  EXPECT_OK(uv_tcp_init_ex(loop, &server, AF_UNSPEC));
  EXPECT_ERROR(uv_fileno(HANDLE_OF(&server), &descriptor), UV_EBADF);
  EXPECT_OK(uv_tcp_init_ex(loop, &client, AF_INET));
  EXPECT_EQ(option_of(&client, SOL_SOCKET, SO_TYPE), SOCK_STREAM);
  close_all(loop);
}

TEST(each_end_knows_both_addresses) {
  union address address;
  int size = sizeof address;
  tcp_pair(loop, &client, &accepted);
  EXPECT_EQ(peer_port(&client), tcp_port(&accepted));
  EXPECT_EQ(peer_port(&accepted), tcp_port(&client));
  EXPECT_OK(uv_tcp_getsockname(&client, &address.any, &size));
  EXPECT_EQ(size, sizeof address.ip4);
  EXPECT_EQ(ntohl(address.ip4.sin_addr.s_addr), INADDR_LOOPBACK);
  close_all(loop);
}

TEST(names_need_a_socket_and_a_peer) {
  union address address;
  int size = sizeof address;
  EXPECT_OK(uv_tcp_init(loop, &client));
  EXPECT_ERROR(uv_tcp_getsockname(&client, &address.any, &size), UV_EBADF);
  EXPECT_ERROR(peer_port(&client), UV_EBADF);
  EXPECT_OK(uv_tcp_bind(&client, loopback(0), 0));
  EXPECT_ERROR(peer_port(&client), UV_ENOTCONN);
  close_all(loop);
}

TEST(bind_refuses_bad_arguments_and_states) {
  union address unknown = {0};
  EXPECT_OK(uv_tcp_init(loop, &server));
  EXPECT_ERROR(uv_tcp_bind(&server, &unknown.any, 0), UV_EINVAL);
  EXPECT_ERROR(uv_tcp_connect(&connecting, &server, &unknown.any, note_connect), UV_EINVAL);
  EXPECT_ERROR(uv_tcp_bind(&server, loopback(0), UV_TCP_IPV6ONLY), UV_EINVAL);
  EXPECT_OK(uv_tcp_bind(&server, loopback(0), 0));
  EXPECT_ERROR(uv_tcp_bind(&server, loopback(0), 0), UV_EINVAL);
  EXPECT(!uv_loop_alive(loop));
  CLOSE(&server, NULL);
  EXPECT_ERROR(uv_tcp_bind(&server, loopback(0), 0), UV_EINVAL);
  DIFFERS("closing-handle-refused");
  EXPECT_ERROR(uv_tcp_connect(&connecting, &server, loopback(1), note_connect), UV_EINVAL);
  close_all(loop);
}

TEST(an_address_in_use_is_reported_by_the_calls_after_bind) {
  union address address;
  int size = sizeof address;
  int port = tcp_listener(loop, &server, ignore_connection);
  EXPECT_OK(uv_tcp_init(loop, &client));
  EXPECT_OK(uv_tcp_bind(&client, loopback(port), 0));
  EXPECT_ERROR(uv_listen(STREAM_OF(&client), 1, note_connection), UV_EADDRINUSE);
  EXPECT_ERROR(uv_tcp_getsockname(&client, &address.any, &size), UV_EADDRINUSE);
  connect_to(loopback(port), note_connect);
  EXPECT_ERROR(uv_tcp_getsockname(&client, &address.any, &size), UV_EADDRINUSE);
  EXPECT_ERROR(uv_tcp_getpeername(&client, &address.any, &size), UV_EADDRINUSE);
  AWAIT_NOTES(loop, "connect:EADDRINUSE");
  close_all(loop);
}

TEST(reuseport_lets_listeners_share_a_port) {
  EXPECT_OK(uv_tcp_init(loop, &server));
  EXPECT_OK(uv_tcp_init(loop, &client));
  int status = uv_tcp_bind(&server, loopback(0), UV_TCP_REUSEPORT);
  EXPECT_ERROR(status, can_balance_ports() ? 0 : UV_ENOTSUP);
  SKIP_IF(!can_balance_ports(), "this system cannot balance a port");
  EXPECT_OK(uv_listen(STREAM_OF(&server), 1, note_connection));
  EXPECT_OK(uv_tcp_bind(&client, loopback(tcp_port(&server)), UV_TCP_REUSEPORT));
  EXPECT_OK(uv_listen(STREAM_OF(&client), 1, note_connection));
  close_all(loop);
}

TEST(ipv6_connects_and_may_exclude_ipv4) {
  SKIP_IF(!has_ipv6(), "no IPv6 on loopback");
  EXPECT_OK(uv_tcp_init(loop, &server));
  EXPECT_OK(uv_tcp_bind(&server, loopback6(0), UV_TCP_IPV6ONLY));
  EXPECT(option_of(&server, IPPROTO_IPV6, IPV6_V6ONLY));
  EXPECT_OK(uv_listen(STREAM_OF(&server), 1, ignore_connection));
  connect_to(loopback6(tcp_port(&server)), note_connect);
  AWAIT_NOTES(loop, "connect:ok");
  EXPECT_EQ(peer_port(&client), tcp_port(&server));
  close_all(loop);
}

TEST(a_listener_is_active_and_has_nothing_to_accept_or_write) {
  tcp_listener(loop, &server, note_connection);
  EXPECT(uv_is_active(HANDLE_OF(&server)) && !uv_is_writable(STREAM_OF(&server)));
  EXPECT_OK(uv_listen(STREAM_OF(&server), 5, note_connection));
  EXPECT_OK(uv_tcp_simultaneous_accepts(&server, 1));
  EXPECT_OK(uv_tcp_init(loop, &accepted));
  EXPECT_ERROR(uv_accept(STREAM_OF(&server), STREAM_OF(&accepted)), UV_EAGAIN);
  EXPECT_ERROR(uv_write(&writing, STREAM_OF(&server), text_buffer("x"), 1, NULL), UV_EPIPE);
  EXPECT_ERROR(uv_shutdown(&ending, STREAM_OF(&server), NULL), UV_ENOTCONN);
  close_all(loop);
}

TEST(a_listener_waits_for_each_accept_without_spinning) {
  static uv_tcp_t clients[3], servants[3];
  static uv_connect_t requests[3];
  int port = tcp_listener(loop, &server, note_connection);
  for (size_t i = 0; i < COUNT_OF(clients); i++) {
    EXPECT_OK(uv_tcp_init(loop, &clients[i]));
    EXPECT_OK(uv_tcp_connect(&requests[i], &clients[i], loopback(port), NULL));
  }
  for (size_t i = 0; i < COUNT_OF(clients); i++) {
    RUN_UNTIL(loop, *notes());
    EXPECT_LE(run_for(loop, 10), 6);
    EXPECT_NOTES("connection:ok");
    EXPECT_OK(uv_tcp_init(loop, &servants[i]));
    EXPECT_OK(uv_accept(STREAM_OF(&server), STREAM_OF(&servants[i])));
  }
  close_all(loop);
}

TEST(closing_a_listener_drops_the_connection_not_yet_accepted) {
  connect_to(loopback(tcp_listener(loop, &server, note_connection)), NULL);
  AWAIT_NOTES(loop, "connection:ok");
  CLOSE(&server, NULL);
  uv_run(loop, UV_RUN_DEFAULT);
  EXPECT_OK(uv_read_start(STREAM_OF(&client), lend_buffer, note_read));
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT(strcmp(notes(), "read:EOF") == 0 || strcmp(notes(), "read:ECONNRESET") == 0);
  close_all(loop);
}

TEST(a_refusal_is_delivered_and_not_returned) {
  connect_to(loopback(refusing_port(loop)), note_connect);
  EXPECT(connecting.type == UV_CONNECT && connecting.handle == STREAM_OF(&client));
  EXPECT_NOTES("");
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT_NOTES("connect:ECONNREFUSED");
  close_all(loop);
}

TEST(a_second_connect_is_refused_and_closing_cancels_the_first) {
  uv_connect_t second;
  int port = tcp_listener(loop, &server, ignore_connection);
  connect_to(loopback(port), note_connect);
  EXPECT_ERROR(uv_tcp_connect(&second, &client, loopback(port), note_connect), UV_EALREADY);
  CLOSE(&client, note_close);
  AWAIT_NOTES(loop, "connect:ECANCELED close");
  close_all(loop);
}

TEST(a_write_and_a_shutdown_wait_for_the_connection) {
  connect_to(loopback(tcp_listener(loop, &server, accept_and_read)), NULL);
  EXPECT_ERROR(uv_try_write(STREAM_OF(&client), text_buffer("x"), 1), UV_EAGAIN);
  EXPECT_OK(uv_write(&writing, STREAM_OF(&client), text_buffer("early"), 1, NULL));
  EXPECT_EQ(client.write_queue_size, 5);
  EXPECT_OK(uv_shutdown(&ending, STREAM_OF(&client), NULL));
  AWAIT_NOTES(loop, "read:early read:EOF");
  close_all(loop);
}

TEST(a_failed_connect_cancels_the_writes_that_waited) {
  connect_to(loopback(refusing_port(loop)), note_connect);
  EXPECT_OK(uv_write(&writing, STREAM_OF(&client), text_buffer("x"), 1, note_write));
  AWAIT_NOTES(loop, "connect:ECONNREFUSED write:ECANCELED");
  EXPECT_EQ(client.write_queue_size, 0);
  close_all(loop);
}

TEST(closing_while_connecting_cancels_in_order) {
  connect_to(loopback(tcp_listener(loop, &server, ignore_connection)), note_connect);
  EXPECT_OK(uv_write(&writing, STREAM_OF(&client), text_buffer("x"), 1, note_write));
  EXPECT_OK(uv_shutdown(&ending, STREAM_OF(&client), note_shutdown));
  CLOSE(&client, note_close);
  AWAIT_NOTES(loop, "connect:ECANCELED write:ECANCELED shutdown:ECANCELED close");
  close_all(loop);
}

TEST(a_reset_reaches_a_read_that_waits) {
  tcp_pair(loop, &client, &accepted);
  EXPECT_OK(uv_read_start(STREAM_OF(&accepted), lend_buffer, note_read));
  EXPECT_OK(uv_tcp_close_reset(&client, NULL));
  AWAIT_NOTES(loop, "read:ECONNRESET");
  close_all(loop);
}

TEST(a_reset_during_a_pause_in_reading_is_kept) {
  tcp_pair(loop, &client, &accepted);
  EXPECT_OK(uv_read_start(STREAM_OF(&accepted), lend_buffer, note_read));
  EXPECT_OK(uv_read_stop(STREAM_OF(&accepted)));
  EXPECT_OK(uv_tcp_close_reset(&client, NULL));
  run_for(loop, 20); /* nothing tells of the reset yet, but the loop is to have met it */
  EXPECT_OK(uv_read_start(STREAM_OF(&accepted), lend_buffer, note_read));
  AWAIT_NOTES(loop, "read:ECONNRESET");
  close_all(loop);
}

TEST(close_reset_gives_the_peer_a_reset) {
  SKIP_IF(under_wine(), "Wine forgets a reset that comes while no read waits");
  tcp_pair(loop, &client, &accepted);
  EXPECT_OK(uv_tcp_close_reset(&client, note_close));
  EXPECT(uv_is_closing(HANDLE_OF(&client)));
  AWAIT_NOTES(loop, "close");
  EXPECT_OK(uv_read_start(STREAM_OF(&accepted), lend_buffer, note_read));
  AWAIT_NOTES(loop, "read:ECONNRESET");
  EXPECT(!uv_loop_alive(loop));
  EXPECT(!uv_is_readable(STREAM_OF(&accepted)) && !uv_is_writable(STREAM_OF(&accepted)));
  EXPECT_ERROR(uv_read_start(STREAM_OF(&accepted), lend_buffer, note_read), UV_ENOTCONN);
  close_all(loop);
}

TEST(close_reset_is_refused_during_a_shutdown) {
  tcp_pair(loop, &client, &accepted);
  EXPECT_OK(uv_shutdown(&ending, STREAM_OF(&client), note_shutdown));
  EXPECT_ERROR(uv_tcp_close_reset(&client, note_close), UV_EINVAL);
  AWAIT_NOTES(loop, "shutdown:ok");
  EXPECT_OK(uv_tcp_close_reset(&client, note_close));
  AWAIT_NOTES(loop, "close");
  close_all(loop);
}

TEST(options_set_before_there_is_a_socket_apply_to_it) {
  EXPECT_OK(uv_tcp_init(loop, &client));
  EXPECT_OK(uv_tcp_nodelay(&client, 1));
  EXPECT_OK(uv_tcp_keepalive(&client, 1, 60));
  EXPECT_OK(uv_tcp_bind(&client, loopback(0), 0));
  EXPECT(option_of(&client, IPPROTO_TCP, TCP_NODELAY));
  EXPECT(option_of(&client, SOL_SOCKET, SO_KEEPALIVE));
  EXPECT_OK(uv_tcp_nodelay(&client, 0));
  EXPECT_OK(uv_tcp_keepalive(&client, 0, 0));
  EXPECT(!option_of(&client, IPPROTO_TCP, TCP_NODELAY));
  EXPECT(!option_of(&client, SOL_SOCKET, SO_KEEPALIVE));
  close_all(loop);
}

TEST(keepalive_takes_times_that_are_not_zero) {
  EXPECT_OK(uv_tcp_init_ex(loop, &client, AF_INET));
  EXPECT_ERROR(uv_tcp_keepalive(&client, 1, 0), UV_EINVAL);
  EXPECT(option_of(&client, SOL_SOCKET, SO_KEEPALIVE)); /* Node's setKeepAlive(true) */
  EXPECT_ERROR(uv_tcp_keepalive_ex(&client, 1, 5, 0, 7), UV_EINVAL);
  EXPECT_ERROR(uv_tcp_keepalive_ex(&client, 1, 5, 6, 0), UV_EINVAL);
  EXPECT_OK(uv_tcp_keepalive_ex(&client, 1, 5, 6, 7));
  EXPECT(option_of(&client, SOL_SOCKET, SO_KEEPALIVE));
  SKIP_IF(under_wine(), "Wine has no TCP_KEEPIDLE or TCP_KEEPCNT to read back");
#if defined(TCP_KEEPIDLE) && defined(TCP_KEEPCNT)
  EXPECT_EQ(option_of(&client, IPPROTO_TCP, TCP_KEEPIDLE), 5);
  EXPECT_EQ(option_of(&client, IPPROTO_TCP, TCP_KEEPINTVL), 6);
  EXPECT_EQ(option_of(&client, IPPROTO_TCP, TCP_KEEPCNT), 7);
  EXPECT_OK(uv_tcp_keepalive(&client, 1, 30));
  EXPECT_EQ(option_of(&client, IPPROTO_TCP, TCP_KEEPIDLE), 30);
  EXPECT_EQ(option_of(&client, IPPROTO_TCP, TCP_KEEPINTVL), 1);
  EXPECT_EQ(option_of(&client, IPPROTO_TCP, TCP_KEEPCNT), 10);
#endif
  close_all(loop);
}

#if defined(TCP_KEEPIDLE) && defined(TCP_KEEPCNT) &&                                               \
    !defined(_WIN32) /* Wine cannot read them back */
TEST(keepalive_times_set_before_there_is_a_socket_are_kept) {
  DIFFERS("keepalive-times-kept");
  int port = tcp_listener(loop, &server, ignore_connection);
  EXPECT_OK(uv_tcp_init(loop, &client));
  EXPECT_OK(uv_tcp_init(loop, &accepted));
  EXPECT_OK(uv_tcp_keepalive(&client, 1, 5));
  EXPECT_OK(uv_tcp_keepalive_ex(&accepted, 1, 6, 7, 8));
  connect_to(loopback(port), NULL);
  while (uv_accept(STREAM_OF(&server), STREAM_OF(&accepted)) == UV_EAGAIN)
    uv_run(loop, UV_RUN_ONCE);
  EXPECT_EQ(option_of(&client, IPPROTO_TCP, TCP_KEEPIDLE), 5);
  EXPECT_EQ(option_of(&accepted, IPPROTO_TCP, TCP_KEEPIDLE), 6);
  EXPECT_EQ(option_of(&accepted, IPPROTO_TCP, TCP_KEEPINTVL), 7);
  EXPECT_EQ(option_of(&accepted, IPPROTO_TCP, TCP_KEEPCNT), 8);
  close_all(loop);
}
#endif

TEST(open_adopts_a_connected_socket_once) {
  uv_os_sock_t ends[2];
  NEEDS_OS_SOCKETS();
  EXPECT_OK(uv_socketpair(SOCK_STREAM, 0, ends, UV_NONBLOCK_PIPE, UV_NONBLOCK_PIPE));
  EXPECT_OK(uv_tcp_init(loop, &client));
  EXPECT_OK(uv_tcp_init(loop, &accepted));
  EXPECT_OK(uv_tcp_open(&client, ends[0]));
  EXPECT_ERROR(uv_tcp_open(&client, ends[1]), UV_EBUSY);
  EXPECT_OK(uv_tcp_open(&accepted, ends[1]));
  EXPECT_EQ(socket_of(&client), ends[0]);
  EXPECT_OK(uv_write(&writing, STREAM_OF(&client), text_buffer("x"), 1, NULL));
  EXPECT_OK(uv_read_start(STREAM_OF(&accepted), lend_buffer, note_read));
  AWAIT_NOTES(loop, "read:x");
  close_all(loop);
}

TEST(open_adopts_a_bound_socket_for_listening) {
  EXPECT_OK(uv_tcp_init(loop, &server));
  EXPECT_LT(uv_tcp_open(&server, (uv_os_sock_t)900), 0);
  NEEDS_OS_SOCKETS();
  uv_os_sock_t raw = socket(AF_INET, SOCK_STREAM, 0);
  EXPECT_EQ(bind(raw, loopback(0), sizeof(struct sockaddr_in)), 0);
  EXPECT_OK(uv_tcp_open(&server, raw));
  EXPECT_OK(uv_listen(STREAM_OF(&server), 1, note_connection));
  connect_to(loopback(tcp_port(&server)), NULL);
  AWAIT_NOTES(loop, "connection:ok");
  close_all(loop);
}

TEST(a_listener_needs_no_callback) {
  int port = tcp_listener(loop, &server, NULL);
  DIFFERS("no-abort");
  connect_to(loopback(port), note_connect);
  AWAIT_NOTES(loop, "connect:ok");
  EXPECT_OK(uv_tcp_init(loop, &accepted));
  while (uv_accept(STREAM_OF(&server), STREAM_OF(&accepted)) == UV_EAGAIN)
    uv_run(loop, UV_RUN_ONCE);
  EXPECT(uv_is_readable(STREAM_OF(&accepted)));
  close_all(loop);
}

TEST(a_shutdown_made_during_a_connect_follows_it) {
  DIFFERS("requests-during-connect");
  connect_to(loopback(tcp_listener(loop, &server, ignore_connection)), note_connect);
  EXPECT_OK(uv_shutdown(&ending, STREAM_OF(&client), note_shutdown));
  AWAIT_NOTES(loop, "connect:ok shutdown:ok");
  close_all(loop);
}

TEST(a_listener_refuses_other_roles_and_is_unchanged) {
  DIFFERS("stream-roles");
  uv_udp_t udp;
  int port = tcp_listener(loop, &server, ignore_connection);
  EXPECT_OK(uv_udp_init(loop, &udp));
  EXPECT_ERROR(uv_accept(STREAM_OF(&server), STREAM_OF(&udp)), UV_EINVAL);
  EXPECT_ERROR(uv_tcp_connect(&connecting, &server, loopback(port), NULL), UV_EISCONN);
  EXPECT_ERROR(uv_read_start(STREAM_OF(&server), lend_buffer, note_read), UV_ENOTCONN);
  EXPECT(!uv_is_writable(STREAM_OF(&server)));
  close_all(loop);
}
