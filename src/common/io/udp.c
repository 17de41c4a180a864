/* UDP handles: their socket, its address and its peer. */
#include "io/udp.h"

#include "base/address.h"
#include "io/descriptor.h"

enum {
  FAMILY_BITS = 0xff,
  SHARING_FLAGS = UV_UDP_REUSEADDR | UV_UDP_REUSEPORT,
  BIND_FLAGS = SHARING_FLAGS | UV_UDP_IPV6ONLY | UV_UDP_LINUX_RECVERR,
};

int udp_socket(const struct udp *udp, uv_os_sock_t *socket) {
  if (UNLIKELY(handle_has(udp, UDP_SIMULATED))) {
    *socket = udp->simulated;
    return udp->simulated ? 0 : UV_EBADF;
  }
  uv_os_fd_t fd;
  int error = readiness_fd(&udp->readiness, &fd);
  if (!error)
    *socket = socket_from_fd(fd);
  return error;
}

static int ensure_socket(struct udp *udp, int family, uv_os_sock_t *socket) {
  if (udp_socket(udp, socket) == 0)
    return 0;
  int error =
      handle_is_closing(udp) ? UV_EINVAL : provider_of(udp)->create(family, SOCK_DGRAM, socket);
  if (error)
    return error;
  error = provider_of(udp)->open_udp((uv_udp_t *)udp, *socket, SOCKET_OURS);
  if (error)
    provider_of(udp)->close(*socket);
  return error;
}

static void close_udp(uv_handle_t *any) {
  uv_udp_t *handle = (uv_udp_t *)any;
  struct udp *udp = udp_of(handle);
  udp->recv_cb = NULL;
  deferred_cancel(&udp->deferred);
  handle_stop(udp);
  provider_of(udp)->close_udp(handle);
}

static void describe(const uv_handle_t *handle, struct description *description) {
  description->callback = (any_function)udp_of((const uv_udp_t *)handle)->recv_cb;
  descriptor_describe(description, handle, NULL);
}

int uv_udp_init_ex(uv_loop_t *loop, uv_udp_t *handle, unsigned int flags) {
  static const struct handle_kind kind = {UV_UDP, close_udp, udp_finish_close, describe,
                                          descriptor_describe};
  struct udp *udp = udp_of(handle);
  int family = (int)(flags & FAMILY_BITS);
  if ((family != AF_UNSPEC && family != AF_INET && family != AF_INET6) ||
      flags & ~(unsigned)(FAMILY_BITS | UV_UDP_RECVMMSG))
    return UV_EINVAL;
  handle_init(loop, udp, &kind);
  udp->send_queue_size = 0;
  udp->send_queue_count = 0;
  udp->alloc_cb = NULL;
  udp->recv_cb = NULL;
  udp->receiver = NULL;
  udp->sends = (struct request_queue){0};
  deferred_init(&udp->deferred);
  provider_of(udp)->init_udp(handle);
  bool can_batch = handle_has(udp, UDP_SIMULATED) || datagram_receives_batches();
  handle_set_to(udp, UDP_BATCHED, flags & UV_UDP_RECVMMSG && can_batch);

  uv_os_sock_t socket;
  int error = family == AF_UNSPEC ? 0 : ensure_socket(udp, family, &socket);
  if (error)
    handle_abandon(udp);
  return error;
}

int uv_udp_init(uv_loop_t *loop, uv_udp_t *handle) {
  return uv_udp_init_ex(loop, handle, AF_UNSPEC);
}

static int set_sharing(uv_udp_t *handle, uv_os_sock_t socket, unsigned flags) {
  int error =
      flags & UV_UDP_REUSEADDR ? provider_of(handle)->set(socket, SOCKET_SHARE_ADDRESS, 1) : 0;
  if (!error && flags & UV_UDP_REUSEPORT)
    error = provider_of(handle)->set(socket, SOCKET_BALANCE_PORT, 1);
  return error;
}

static int get_name(const struct udp *udp, bool peer, struct sockaddr *name, int *size) {
  uv_os_sock_t socket;
  int error = udp_socket(udp, &socket);
  return error ? error : provider_of(udp)->name(socket, peer, name, size);
}

static void note_peer(uv_udp_t *handle) {
  struct sockaddr_storage peer;
  int size = sizeof peer;
  if (get_name(udp_of(handle), true, (struct sockaddr *)&peer, &size) == 0 && size > 0)
    handle_set(handle, UDP_CONNECTED);
}

void udp_accepted(uv_udp_t *handle) {
  uv_os_sock_t socket;
  if (udp_socket(udp_of(handle), &socket) == 0)
    (void)set_sharing(handle, socket, UV_UDP_REUSEADDR);
  note_peer(handle);
}

int uv_udp_open_ex(uv_udp_t *handle, uv_os_sock_t sock, unsigned int flags) {
  uv_os_sock_t present;
  if (flags & ~(unsigned)SHARING_FLAGS || handle_is_closing(handle))
    return UV_EINVAL;
  int error =
      udp_socket(udp_of(handle), &present) == 0 ? UV_EBUSY : set_sharing(handle, sock, flags);
  if (!error)
    error = provider_of(handle)->open_udp(handle, sock, SOCKET_FOREIGN);
  if (!error)
    note_peer(handle);
  return error;
}

int uv_udp_open(uv_udp_t *handle, uv_os_sock_t sock) {
  return uv_udp_open_ex(handle, sock, UV_UDP_REUSEADDR);
}

int uv_udp_bind(uv_udp_t *handle, const struct sockaddr *addr, unsigned int flags) {
  if (!addr || address_size(addr) == 0 || flags & ~(unsigned)BIND_FLAGS ||
      (flags & UV_UDP_IPV6ONLY && addr->sa_family != AF_INET6))
    return UV_EINVAL;
  uv_os_sock_t socket;
  int error = ensure_socket(udp_of(handle), addr->sa_family, &socket);
  if (!error)
    error = set_sharing(handle, socket, flags);
  if (!error && flags & UV_UDP_LINUX_RECVERR)
    error = provider_of(handle)->set(socket, SOCKET_ERROR_QUEUE, 1);
  if (!error && flags & UV_UDP_IPV6ONLY)
    error = provider_of(handle)->set(socket, SOCKET_IPV6_ONLY, 1);
  if (!error)
    error = provider_of(handle)->bind(socket, addr);
  if (!error)
    handle_set(handle, UDP_BOUND);
  return error;
}

int udp_ensure_bound(struct udp *udp, int family, unsigned flags, uv_os_sock_t *socket) {
  if (udp_socket(udp, socket) == 0)
    return 0;
  union socket_address any;
  memset(&any, 0, sizeof any);
  any.any.sa_family = (unsigned short)family;
  int error = uv_udp_bind((uv_udp_t *)udp, &any.any, flags);
  return error ? error : udp_socket(udp, socket);
}

int uv_udp_connect(uv_udp_t *handle, const struct sockaddr *addr) {
  struct udp *udp = udp_of(handle);
  if (addr && address_size(addr) == 0)
    return UV_EINVAL;
  if (handle_has(udp, UDP_CONNECTED) == (addr != NULL))
    return addr ? UV_EISCONN : UV_ENOTCONN;
  uv_os_sock_t socket;
  int error = addr ? udp_ensure_bound(udp, addr->sa_family, 0, &socket) : udp_socket(udp, &socket);
  if (!error)
    error = provider_of(udp)->set_peer(socket, addr);
  if (!error)
    handle_set_to(udp, UDP_CONNECTED, addr != NULL);
  handle_clear(udp, UDP_ROUTE_KNOWN);
  return error;
}

int uv_udp_getsockname(const uv_udp_t *handle, struct sockaddr *name, int *namelen) {
  return get_name(udp_of(handle), false, name, namelen);
}

int uv_udp_getpeername(const uv_udp_t *handle, struct sockaddr *name, int *namelen) {
  return get_name(udp_of(handle), true, name, namelen);
}

void udp_update_interest(struct udp *udp) {
  if (handle_is_closing(udp))
    return;
  provider_of(udp)->watch_udp((uv_udp_t *)udp,
                              (udp->recv_cb ? UV_READABLE : 0) |
                                  (handle_has(udp, UDP_SEND_BLOCKED) ? UV_WRITABLE : 0));
  if (udp->recv_cb || handle_has(udp, UDP_BACKLOGGED))
    handle_start(udp);
  else
    handle_stop(udp);
}
