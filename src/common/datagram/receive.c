/* Receiving datagrams with their xuv_udp_info_t. */
#include "datagram/info.h"

static void report_with(struct udp *udp, uv_udp_recv_cb recv_cb, ssize_t size,
                        const uv_buf_t *buffer, const struct sockaddr *peer,
                        const xuv_udp_info_t *info, unsigned flags) {
  xuv_udp_recv_cb callback = (xuv_udp_recv_cb)(any_function)recv_cb;
  DISPATCH(handle_loop(udp), "udp receive", callback, (uv_udp_t *)udp, size, buffer, peer, info,
           flags);
}

static void report(struct udp *udp, uv_udp_recv_cb recv_cb, ssize_t status, const uv_buf_t *buffer,
                   const struct sockaddr *peer, unsigned flags) {
  report_with(udp, recv_cb, status, buffer, peer, NULL, flags);
}

static void map_local_address(xuv_udp_info_t *info) {
  struct sockaddr_in6 mapped = {.sin6_family = AF_INET6};
  memcpy(mapped.sin6_addr.s6_addr, MAPPED_PREFIX, MAPPED_PREFIX_SIZE);
  memcpy(mapped.sin6_addr.s6_addr + MAPPED_PREFIX_SIZE, &info->local.v4.sin_addr,
         sizeof info->local.v4.sin_addr);
  info->local.v6 = mapped;
}

static int receive(struct udp *udp, uv_os_sock_t socket, uv_buf_t *buffer) {
  struct sockaddr_storage peer = {0};
  struct datagram datagram = {(struct sockaddr *)&peer, buffer, 1, 0, 0};
  xuv_udp_info_t info;
  memset(&info, 0, sizeof info);
  int count = handle_has(udp, UDP_COALESCING) && buffer->len < LARGEST_DATAGRAM
                  ? UV_ENOBUFS
                  : info_calls_of(udp)->receive(socket, &datagram, &info);
  if (count < 0) {
    report(udp, udp->recv_cb, count == UV_EAGAIN ? 0 : count, buffer, NULL, 0);
    return 0;
  }
  if (info.segment_size == 0)
    info.segment_size = (unsigned)datagram.size;
  if (peer.ss_family == AF_INET6 && info.local.any.sa_family == AF_INET)
    map_local_address(&info);
  report_with(udp, udp->recv_cb, datagram.size, buffer, datagram.address, &info, datagram.flags);
  return 1;
}

int xuv_udp_recv_start(uv_udp_t *handle, uv_alloc_cb alloc_cb, xuv_udp_recv_cb recv_cb,
                       unsigned int flags) {
  static const struct udp_receiver receiver = {receive, report};
  struct udp *udp = udp_of(handle);
  if (!alloc_cb || !recv_cb || flags & ~(unsigned)(XUV_UDP_COALESCE | XUV_UDP_TIMESTAMP) ||
      (handle_has(udp, UDP_COALESCING) && !(flags & XUV_UDP_COALESCE)))
    return UV_EINVAL;
  uv_os_sock_t socket;
  int error = udp->recv_cb ? UV_EALREADY : udp_ensure_bound(udp, AF_INET, 0, &socket);
  if (!error)
    error = info_calls_of(udp)->enable(socket, flags);
  if (error)
    return error;
  handle_set_to(udp, UDP_COALESCING, flags & XUV_UDP_COALESCE);
  udp->alloc_cb = alloc_cb;
  udp->recv_cb = (uv_udp_recv_cb)(any_function)recv_cb;
  udp->receiver = &receiver;
  udp_update_interest(udp);
  return 0;
}
