/* The state of UDP handles. */
#ifndef XUV_IO_UDP_H
#define XUV_IO_UDP_H

#include "io/provider.h"
#include "loop/request.h"
#include "seam/readiness.h"

/* Bits from 0x01000000 up are the OS's. */
enum {
  UDP_BOUND = 0x100,
  UDP_CONNECTED = 0x200,
  UDP_BATCHED = 0x400,    /* UV_UDP_RECVMMSG */
  UDP_BACKLOGGED = 0x800, /* a send had to be queued, and not all are called back yet */
  UDP_SEND_BLOCKED = 0x1000,
  UDP_REPORTING = 0x2000, /* inside a send callback */
  UDP_COALESCING = 0x4000,
  UDP_ROUTE_KNOWN = 0x8000, /* and so are the next three, until the peer changes */
  UDP_CAN_SEGMENT = 0x10000,
  UDP_PEER_IPV4 = 0x20000,
  UDP_PEER_IPV6 = 0x40000,
  UDP_SIMULATED = 0x800000,
};

enum {
  LARGEST_DATAGRAM = 64 * 1024
};

struct udp {
  uv_handle_t handle;
  size_t send_queue_size;
  size_t send_queue_count;
  struct deferred deferred;
  uv_alloc_cb alloc_cb;
  union {
    struct readiness readiness;
    uv_os_sock_t simulated; /* with UDP_SIMULATED: the socket, or 0 */
  };
  uv_udp_recv_cb recv_cb; /* NULL unless receiving */
  struct request_queue sends;
  const struct udp_receiver *receiver; /* or NULL; with one, `recv_cb` is of its own type */
};
OVERLAY(udp, uv_udp_t)
SAME_FIELD(struct udp, send_queue_count, uv_udp_t, send_queue_count);

/* A way of receiving other than uv_udp_recv_start()'s. */
struct udp_receiver {
  /* Fills `buffer` and reports it. Returns how many datagrams came. */
  int (*receive)(struct udp *udp, uv_os_sock_t socket, uv_buf_t *buffer);

  /* Gives a buffer back with no datagram. */
  void (*report)(struct udp *udp, uv_udp_recv_cb recv_cb, ssize_t status, const uv_buf_t *buffer,
                 const struct sockaddr *peer, unsigned flags);
};

/* A way of sending other than uv_udp_send()'s. It begins a struct of `size` bytes, which is copied
 * if the send has to wait. `send` returns 1 or an error, and after UV_EAGAIN is called again. */
struct udp_sender {
  int (*send)(struct udp_sender *self, struct udp *udp, uv_os_sock_t socket,
              const struct datagram *datagram);
  size_t size;
};

/* Checks a datagram that is to be sent, and binds the handle if need be. */
int udp_prepare_send(struct udp *udp, const struct datagram *datagram, uv_os_sock_t *socket);

/* uv_udp_send(), by `sender` unless that is NULL. */
int udp_send_by(uv_udp_send_t *req, uv_udp_t *handle, const struct datagram *datagram,
                struct udp_sender *sender, uv_udp_send_cb send_cb);

/* The socket, or UV_EBADF. */
int udp_socket(const struct udp *udp, uv_os_sock_t *socket);

/* The handle has been given a socket that came over IPC. */
void udp_accepted(uv_udp_t *handle);

/* Gives the socket. If there is none, it first binds one to any address and port of `family`. */
int udp_ensure_bound(struct udp *udp, int family, unsigned flags, uv_os_sock_t *socket);

/* Makes the events watched, and whether the handle is active, follow its state. */
void udp_update_interest(struct udp *udp);

/* Sends what is queued and calls the callbacks that are due. */
void udp_resume_sending(struct udp *udp);

/* Cancels the sends of a handle whose close callback is next. */
void udp_finish_close(uv_handle_t *handle);

#endif
