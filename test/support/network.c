/* Network fixtures. */
#include "network.h"

#ifndef _WIN32
#  include <unistd.h>
#endif

static char bulk[BULK_SIZE];
static size_t bulk_offset;

const struct sockaddr *loopback(int port) {
  static union address address;
  EXPECT_OK(uv_ip4_addr("127.0.0.1", port, &address.ip4));
  return &address.any;
}

const struct sockaddr *loopback6(int port) {
  static union address address;
  EXPECT_OK(uv_ip6_addr("::1", port, &address.ip6));
  return &address.any;
}

bool has_ipv6(void) {
  uv_os_sock_t probe = socket(AF_INET6, SOCK_DGRAM, 0);
  if (probe == (uv_os_sock_t)-1)
    return false;
  bool bound = bind(probe, loopback6(0), sizeof(struct sockaddr_in6)) == 0;
  close_socket(probe);
  return bound;
}

void close_socket(uv_os_sock_t socket) {
#ifdef _WIN32
  EXPECT_EQ(closesocket(socket), 0);
#else
  EXPECT_EQ(close(socket), 0);
#endif
}

int port_of(const union address *address) {
  return ntohs(address->any.sa_family == AF_INET ? address->ip4.sin_port : address->ip6.sin6_port);
}

int tcp_port(const uv_tcp_t *tcp) {
  union address address;
  int size = sizeof address;
  EXPECT_OK(uv_tcp_getsockname(tcp, &address.any, &size));
  return port_of(&address);
}

int udp_port(const uv_udp_t *udp) {
  union address address;
  int size = sizeof address;
  EXPECT_OK(uv_udp_getsockname(udp, &address.any, &size));
  return port_of(&address);
}

int tcp_listener(uv_loop_t *loop, uv_tcp_t *server, uv_connection_cb cb) {
  EXPECT_OK(uv_tcp_init(loop, server));
  server->data = NULL;
  EXPECT_OK(uv_tcp_bind(server, loopback(0), 0));
  EXPECT_OK(uv_listen(STREAM_OF(server), 128, cb));
  return tcp_port(server);
}

int udp_bound(uv_loop_t *loop, uv_udp_t *udp) {
  EXPECT_OK(uv_udp_init(loop, udp));
  udp->data = NULL;
  EXPECT_OK(uv_udp_bind(udp, loopback(0), 0));
  return udp_port(udp);
}

struct pairing {
  union uv_any_handle server;
  uv_connect_t request;
  uv_stream_t *accepted;
  int steps_left;
};

static void server_closed(uv_handle_t *server) {
  ((struct pairing *)server)->steps_left--;
}

static void accept_one(uv_stream_t *server, int status) {
  EXPECT_OK(status);
  EXPECT_OK(uv_accept(server, ((struct pairing *)server)->accepted));
  CLOSE(server, server_closed);
}

static void connected(uv_connect_t *request, int status) {
  EXPECT_OK(status);
  ((struct pairing *)request->data)->steps_left--;
}

void tcp_pair(uv_loop_t *loop, uv_tcp_t *client, uv_tcp_t *accepted) {
  struct pairing pairing = {.accepted = STREAM_OF(accepted), .steps_left = 2};
  int port = tcp_listener(loop, &pairing.server.tcp, accept_one);
  EXPECT_OK(uv_tcp_init(loop, client));
  EXPECT_OK(uv_tcp_init(loop, accepted));
  client->data = accepted->data = NULL;
  pairing.request.data = &pairing;
  EXPECT_OK(uv_tcp_connect(&pairing.request, client, loopback(port), connected));
  RUN_UNTIL(loop, pairing.steps_left == 0);
}

const char *pipe_name(void) {
  static char name[64];
  if (!on_windows())
    return "socket";
  (void)snprintf(name, sizeof name, "\\\\.\\pipe\\xuv-test-%d", (int)uv_os_getpid());
  return name;
}

void pipe_pair(uv_loop_t *loop, uv_pipe_t *client, uv_pipe_t *accepted, int ipc) {
  static unsigned serial;
  struct pairing pairing = {.accepted = STREAM_OF(accepted), .steps_left = 2};
  char name[96];
  (void)snprintf(name, sizeof name, "%s-%u", pipe_name(), serial++);
  EXPECT_OK(uv_pipe_init(loop, &pairing.server.pipe, 0));
  EXPECT_OK(uv_pipe_bind(&pairing.server.pipe, name));
  EXPECT_OK(uv_listen(&pairing.server.stream, 1, accept_one));
  EXPECT_OK(uv_pipe_init(loop, client, ipc));
  EXPECT_OK(uv_pipe_init(loop, accepted, ipc));
  client->data = accepted->data = NULL;
  pairing.request.data = &pairing;
  uv_pipe_connect(&pairing.request, client, name, connected);
  RUN_UNTIL(loop, pairing.steps_left == 0);
}

const uv_buf_t *text_buffer(const char *text) {
  static uv_buf_t buffer;
  buffer = uv_buf_init((char *)text, (unsigned)strlen(text));
  return &buffer;
}

const uv_buf_t *bulk_buffer(void) {
  enum {
    PERIOD = 65521
  };
  static uv_buf_t buffer;
  if (buffer.base)
    return &buffer;
  for (size_t i = 0; i < PERIOD; i++)
    bulk[i] = (char)(i * 7 + (i >> 8));
  for (size_t i = PERIOD; i < BULK_SIZE; i += PERIOD)
    memcpy(bulk + i, bulk, BULK_SIZE - i < PERIOD ? BULK_SIZE - i : PERIOD);
  buffer = uv_buf_init(bulk, BULK_SIZE);
  return &buffer;
}

void bulk_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  (void)stream;
  if (size < 0) {
    note("bulk:%g:%s", (double)bulk_offset / (1 << 20), status_name(size));
  } else if (size > 0) {
    EXPECT_LE(bulk_offset + (size_t)size, BULK_SIZE);
    EXPECT_MEM(buffer->base, bulk + bulk_offset, (size_t)size);
    bulk_offset += (size_t)size;
  }
}

size_t bulk_received(void) {
  return bulk_offset;
}
