/* Network fixtures, all on loopback. Each handle given is initialised here, with no name. */
#ifndef TEST_NETWORK_H
#define TEST_NETWORK_H

#include "events.h"

union address {
  struct sockaddr any;
  struct sockaddr_in ip4;
  struct sockaddr_in6 ip6;
  struct sockaddr_storage storage;
};

/** 127.0.0.1 and ::1 with `port`. Valid until the next call. */
const struct sockaddr *loopback(int port);
const struct sockaddr *loopback6(int port);
bool has_ipv6(void);

int port_of(const union address *address);
int tcp_port(const uv_tcp_t *tcp);
int udp_port(const uv_udp_t *udp);

/** These bind to a free port, and give it. */
int tcp_listener(uv_loop_t *loop, uv_tcp_t *server, uv_connection_cb cb);
int udp_bound(uv_loop_t *loop, uv_udp_t *udp);

/** Connects two streams to each other, running `loop` if need be. */
void tcp_pair(uv_loop_t *loop, uv_tcp_t *client, uv_tcp_t *accepted);
void pipe_pair(uv_loop_t *loop, uv_pipe_t *client, uv_pipe_t *accepted, int ipc);

/** A name for a pipe that is this test's own. */
const char *pipe_name(void);

void close_socket(uv_os_sock_t socket);

/** A buffer for a string that outlives the request. Valid until the next call. */
const uv_buf_t *text_buffer(const char *text);

/** More bytes than the system will buffer, in a pattern that bulk_read() checks. */
enum {
  BULK_SIZE = 12 << 20
};
const uv_buf_t *bulk_buffer(void);

/** Checks what arrives against the pattern, and notes the size at the end, as "bulk:12:EOF". */
void bulk_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer);
size_t bulk_received(void);

#endif
