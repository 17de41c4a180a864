/* Sending a run of datagrams with an xuv_udp_info_t, in as few pieces as the system takes. */
#include <limits.h>

#include "datagram/info.h"

/* A place among the buffers. */
struct position {
  unsigned index;
  size_t offset;
};

struct run {
  struct udp_sender sender;
  xuv_udp_info_t info;
  size_t size;
  size_t sent;
  struct position next;
  bool is_refused; /* the system would not segment it, so it goes a datagram at a time */
};

/* The IP version on the wire, or AF_UNSPEC. */
static int wire_family(const struct sockaddr *address) {
  if (address->sa_family != AF_INET6)
    return address->sa_family == AF_INET ? AF_INET : AF_UNSPEC;
  const struct sockaddr_in6 *v6 = (const void *)address;
  return memcmp(&v6->sin6_addr, MAPPED_PREFIX, MAPPED_PREFIX_SIZE) == 0 ? AF_INET : AF_INET6;
}

static int learn_route(struct udp *udp, uv_os_sock_t socket) {
  if (handle_has(udp, UDP_ROUTE_KNOWN))
    return 0;
  struct sockaddr_storage peer = {0};
  int size = sizeof peer;
  int error = handle_has(udp, UDP_CONNECTED)
                  ? provider_of(udp)->name(socket, true, (struct sockaddr *)&peer, &size)
                  : 0;
  if (error)
    return error;
  handle_set_to(udp, UDP_PEER_IPV4, wire_family((struct sockaddr *)&peer) == AF_INET);
  handle_set_to(udp, UDP_PEER_IPV6, wire_family((struct sockaddr *)&peer) == AF_INET6);
  handle_set_to(udp, UDP_CAN_SEGMENT, info_calls_of(udp)->can_segment(socket));
  handle_set(udp, UDP_ROUTE_KNOWN);
  return 0;
}

/* Gives `local` the form that the seam asks for. */
static int set_local_family(xuv_udp_info_t *info, int family) {
  int given = info->local.any.sa_family;
  if (given != AF_UNSPEC && (family == AF_UNSPEC || wire_family(&info->local.any) != family))
    return UV_EINVAL;
  if (given == AF_UNSPEC)
    memset(&info->local, 0, sizeof info->local);
  else if (given != family)
    memcpy(&info->local.v4.sin_addr, info->local.v6.sin6_addr.s6_addr + MAPPED_PREFIX_SIZE,
           sizeof info->local.v4.sin_addr);
  else if (family == AF_INET6 && info->interface_index == 0)
    info->interface_index = info->local.v6.sin6_scope_id;
  info->local.any.sa_family = (unsigned short)family;
  return 0;
}

/* Describes the `size` bytes from `*at` in `parts`, moves `*at` past them, and gives the count. */
static unsigned slice(const uv_buf_t *buffers, struct position *at, size_t size, uv_buf_t *parts) {
  unsigned count = 0;
  do {
    uv_buf_t buffer = buffers[at->index];
    size_t taken = SMALLER(buffer.len - at->offset, size);
    parts[count++] =
        uv_buf_init(at->offset ? buffer.base + at->offset : buffer.base, (unsigned)taken);
    size -= taken;
    at->offset += taken;
    if (size > 0)
      *at = (struct position){at->index + 1, 0};
  } while (size > 0);
  return count;
}

static size_t next_size(const struct run *run, const struct udp *udp) {
  size_t segment = run->info.segment_size, left = run->size - run->sent;
  if (segment == 0)
    return left;
  bool divides = handle_has(udp, UDP_CAN_SEGMENT) && !run->is_refused;
  size_t count = divides ? SMALLER(MOST_SEGMENTED_BYTES / segment, MOST_SEGMENTS) : 1;
  return SMALLER(left, segment * LARGER(count, 1));
}

static int send_run(struct udp_sender *self, struct udp *udp, uv_os_sock_t socket,
                    const struct datagram *whole) {
  struct run *run = (struct run *)self;
  uv_buf_t parts[XUV_UDP_MAX_BUFS];
  do {
    size_t size = next_size(run, udp);
    struct position end = run->next;
    struct datagram piece = {whole->address, parts, slice(whole->buffers, &end, size, parts), 0, 0};
    xuv_udp_info_t info = run->info;
    if (size <= info.segment_size)
      info.segment_size = 0;
    int result = info_calls_of(udp)->send(socket, &piece, &info);
    if (result == UV_ENOTSUP && info.segment_size > 0) {
      run->is_refused = true;
      continue;
    }
    if (result < 0)
      return result;
    run->sent += size;
    run->next = end;
  } while (run->sent < run->size);
  return 1;
}

static int prepare(struct run *run, struct udp *udp, const struct datagram *datagram,
                   const xuv_udp_info_t *info, uv_os_sock_t *socket) {
  if (!info || info->tos > UINT8_MAX || info->interface_index > INT_MAX || !datagram->buffers ||
      datagram->count > XUV_UDP_MAX_BUFS)
    return UV_EINVAL;
  *run = (struct run){.sender = {send_run, sizeof *run}, .info = *info};
  for (unsigned i = 0; i < datagram->count; i++) {
    if (datagram->buffers[i].len > INT_MAX - run->size)
      return UV_EINVAL;
    run->size += datagram->buffers[i].len;
  }
  int error = udp_prepare_send(udp, datagram, socket);
  if (!error)
    error = learn_route(udp, *socket);
  if (error)
    return error;
  if (datagram->address)
    return set_local_family(&run->info, wire_family(datagram->address));
  if (handle_has(udp, UDP_PEER_IPV4))
    return set_local_family(&run->info, AF_INET);
  return set_local_family(&run->info, handle_has(udp, UDP_PEER_IPV6) ? AF_INET6 : AF_UNSPEC);
}

int xuv_udp_send(uv_udp_send_t *req, uv_udp_t *handle, const uv_buf_t bufs[], unsigned int nbufs,
                 const struct sockaddr *addr, const xuv_udp_info_t *info, uv_udp_send_cb send_cb) {
  struct datagram datagram = {(struct sockaddr *)addr, (uv_buf_t *)bufs, nbufs, 0, 0};
  struct run run;
  uv_os_sock_t socket;
  int error = prepare(&run, udp_of(handle), &datagram, info, &socket);
  return error ? error : udp_send_by(req, handle, &datagram, &run.sender, send_cb);
}

int xuv_udp_try_send(uv_udp_t *handle, const uv_buf_t bufs[], unsigned int nbufs,
                     const struct sockaddr *addr, const xuv_udp_info_t *info) {
  struct datagram datagram = {(struct sockaddr *)addr, (uv_buf_t *)bufs, nbufs, 0, 0};
  struct run run;
  uv_os_sock_t socket;
  int error = prepare(&run, udp_of(handle), &datagram, info, &socket);
  if (error || handle->send_queue_count > 0)
    return error ? error : UV_EAGAIN;
  int result = send_run(&run.sender, udp_of(handle), socket, &datagram);
  return result < 0 && run.sent == 0 ? result : (int)run.sent;
}
