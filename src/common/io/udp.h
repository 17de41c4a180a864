/* The state of UDP handles. */
#ifndef XUV_IO_UDP_H
#define XUV_IO_UDP_H

#include "loop/handle.h"
#include "loop/request.h"
#include "seam/readiness.h"

/* Bits from 0x01000000 up are the OS's. */
enum {
  UDP_BOUND = 0x100,
  UDP_CONNECTED = 0x200,
  UDP_BATCHED = 0x400,     /* UV_UDP_RECVMMSG */
  UDP_ERROR_QUEUE = 0x800, /* UV_UDP_LINUX_RECVERR */
  UDP_SEND_BLOCKED = 0x1000,
  UDP_REPORTING = 0x2000, /* inside a send callback */
};

struct udp {
  uv_handle_t handle;
  size_t send_queue_size;
  size_t send_queue_count;
  uv_alloc_cb alloc_cb;
  uv_udp_recv_cb recv_cb; /* NULL unless receiving */
  struct transport transport;
  struct request_queue sends;
};
OVERLAY(udp, uv_udp_t)
SAME_FIELD(struct udp, send_queue_count, uv_udp_t, send_queue_count);

#endif
