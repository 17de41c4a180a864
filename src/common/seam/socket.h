/* The socket calls that TCP and UDP handles need. None blocks; each returns 0 or an error. */
#ifndef XUV_SEAM_SOCKET_H
#define XUV_SEAM_SOCKET_H

#include "base/base.h"

enum socket_origin {
  SOCKET_OURS,    /* from socket_create() */
  SOCKET_FOREIGN, /* the user's: it may be blocking, shared or already watched (UV_EEXIST) */
};

enum socket_option {
  SOCKET_SEND_BUFFER,
  SOCKET_RECEIVE_BUFFER,
  SOCKET_NO_DELAY,
  SOCKET_RESET_ON_CLOSE,
  SOCKET_IPV6_ONLY,
  SOCKET_REBIND,        /* TCP: bind despite TIME_WAIT, yet never beside a live listener */
  SOCKET_SHARE_ADDRESS, /* UDP: several sockets bind, and the last one receives */
  SOCKET_BALANCE_PORT,  /* several bind, and the kernel spreads the load; or UV_ENOTSUP */
  SOCKET_BROADCAST,
  SOCKET_HOPS,
  SOCKET_MULTICAST_HOPS,
  SOCKET_MULTICAST_LOOP,
  SOCKET_ERROR_QUEUE, /* Linux's; accepted and ignored elsewhere */
};

/* Times are in seconds. */
struct socket_keepalive {
  unsigned idle;
  unsigned interval;
  unsigned probes;
};

static inline bool socket_keepalive_is_whole(const struct socket_keepalive *keepalive) {
  return keepalive->idle > 0 && keepalive->interval > 0 && keepalive->probes > 0;
}

union socket_address {
  struct sockaddr any;
  struct sockaddr_in v4;
  struct sockaddr_in6 v6;
};

/* All of one family. An IPv6 interface is named by its scope id. */
struct socket_membership {
  union socket_address group;
  union socket_address local;
  union socket_address source; /* AF_UNSPEC for any source */
};

static inline uv_os_sock_t socket_from_fd(uv_os_fd_t fd) {
  return (uv_os_sock_t)(uintptr_t)fd;
}

/* The socket is non-blocking and is not inherited. */
int socket_create(int family, int type, uv_os_sock_t *created);
void socket_close(uv_os_sock_t socket);

int socket_set(uv_os_sock_t socket, enum socket_option option, int value);

/* For the two buffer sizes. */
int socket_get(uv_os_sock_t socket, enum socket_option option, int *value);

/* NULL turns it off. A zero among the times gives UV_EINVAL, yet turns it on with the times it had:
 * Node.js relies on that to ask for the system's own. */
int socket_set_keepalive(uv_os_sock_t socket, const struct socket_keepalive *keepalive);

int socket_set_membership(uv_os_sock_t socket, const struct socket_membership *membership,
                          bool join);
int socket_set_multicast_interface(uv_os_sock_t socket, const union socket_address *local);

/* An address of another family than the socket's gives UV_EINVAL. */
int socket_bind(uv_os_sock_t socket, const struct sockaddr *address);

/* `size` is the room on entry and the address's length on return. */
int socket_name(uv_os_sock_t socket, bool peer, struct sockaddr *address, int *size);

/* Datagrams */

struct datagram {
  struct sockaddr *address; /* to send: NULL if connected; to receive: a sockaddr_storage */
  uv_buf_t *buffers;        /* to receive: just one */
  unsigned count;
  ssize_t size;   /* received: bytes, or the error that the error queue held */
  unsigned flags; /* received: 0 or UV_UDP_PARTIAL */
};

#define DATAGRAM_BATCH 20

/* The length of an address that a datagram can go to, or 0. */
unsigned datagram_address_size(const struct sockaddr *address);

/* Fixes the peer, or frees it if `address` is NULL. */
int datagram_connect(uv_os_sock_t socket, const struct sockaddr *address);

/* These move up to `count` <= DATAGRAM_BATCH datagrams and return how many, at least one. If none
 * moved they return UV_EAGAIN or the first one's error. */
int datagram_send(uv_os_sock_t socket, const struct datagram *datagrams, unsigned count);
int datagram_receive(uv_os_sock_t socket, struct datagram *datagrams, unsigned count);

/* Whether one system call can receive several. */
bool datagram_receives_batches(void);

/* Takes one entry from the error queue, or gives UV_EAGAIN. It sets only `size` and `address`. */
int datagram_receive_error(uv_os_sock_t socket, struct datagram *datagram);

#endif
