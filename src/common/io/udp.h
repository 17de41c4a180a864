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
  UDP_SIMULATED = 0x800000,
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
};
OVERLAY(udp, uv_udp_t)
SAME_FIELD(struct udp, send_queue_count, uv_udp_t, send_queue_count);

/* The socket, or UV_EBADF. */
int udp_socket(const struct udp *udp, uv_os_sock_t *socket);

/* The handle has been given a socket that came over IPC. */
void udp_accepted(uv_udp_t *handle);

/* Binds to any address and port of `family`, unless the handle has a socket that is bound. */
int udp_ensure_bound(struct udp *udp, int family, unsigned flags);

/* Makes the events watched, and whether the handle is active, follow its state. */
void udp_update_interest(struct udp *udp);

/* Sends what is queued and calls the callbacks that are due. */
void udp_resume_sending(struct udp *udp);

/* Cancels the sends of a handle whose close callback is next. */
void udp_finish_close(uv_handle_t *handle);

/* Where a send that still waits its turn is to go, or NULL. */
const struct sockaddr *udp_send_destination(const uv_udp_send_t *req);

#endif
