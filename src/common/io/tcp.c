/* TCP handles. The socket is made when its family becomes known. */
#include "base/address.h"
#include "base/memory.h"
#include "io/attachment.h"
#include "io/descriptor.h"
#include "io/provider.h"

/* For the times that the user does not name. */
static const struct socket_keepalive default_keepalive = {.idle = 60, .interval = 1, .probes = 10};

/* Keep-alive times for a socket that is yet to come. */
struct saved_keepalive {
  struct attachment attachment;
  struct socket_keepalive times;
};

static struct stream *stream_of_tcp(const uv_tcp_t *handle) {
  return stream_of((const uv_stream_t *)handle);
}

int tcp_socket(const uv_tcp_t *handle, uv_os_sock_t *socket) {
  uv_os_fd_t fd;
  int error = stream_descriptor(stream_of_tcp(handle), &fd);
  if (!error)
    *socket = socket_from_fd(fd);
  return error;
}

static void free_when_closed(struct attachment *attachment, enum stream_event event, size_t size) {
  (void)size;
  if (event == STREAM_CLOSED)
    memory_free(attachment);
}

static struct saved_keepalive *saved_keepalive_of(const uv_tcp_t *handle) {
  return (struct saved_keepalive *)attachment_find(stream_of_tcp(handle), free_when_closed);
}

static int save_keepalive(uv_tcp_t *handle, const struct socket_keepalive *times) {
  struct saved_keepalive *saved = saved_keepalive_of(handle);
  if (!saved) {
    saved = memory_allocate(sizeof *saved);
    if (!saved)
      return UV_ENOMEM;
    attachment_add(stream_of_tcp(handle), &saved->attachment, free_when_closed);
    saved->attachment.may_move = true;
  }
  saved->times = socket_keepalive_is_whole(times) ? *times : default_keepalive;
  return 0;
}

static int apply_options(const uv_tcp_t *handle, uv_os_sock_t socket) {
  const struct provider *provider = provider_of(handle);
  int error = handle_has(handle, STREAM_NO_DELAY) ? provider->set(socket, SOCKET_NO_DELAY, 1) : 0;
  if (error || !handle_has(handle, STREAM_KEEPALIVE))
    return error;
  const struct saved_keepalive *saved = saved_keepalive_of(handle);
  return provider->set_keepalive(socket, saved ? &saved->times : &default_keepalive);
}

int tcp_apply_options(uv_tcp_t *handle) {
  uv_os_sock_t socket;
  int error = tcp_socket(handle, &socket);
  return error ? error : apply_options(handle, socket);
}

static int ensure_socket(uv_tcp_t *handle, int family, uv_os_sock_t *socket) {
  if (tcp_socket(handle, socket) == 0)
    return 0;
  int error = stream_awaits_socket(handle)
                  ? UV_EBUSY
                  : provider_of(handle)->create(family, SOCK_STREAM, socket);
  if (error)
    return error;
  error = apply_options(handle, *socket);
  if (!error)
    error = provider_of(handle)->open_stream((uv_stream_t *)handle, *socket, SOCKET_OURS);
  if (error)
    provider_of(handle)->close(*socket);
  return error;
}

int uv_tcp_init_ex(uv_loop_t *loop, uv_tcp_t *handle, unsigned int flags) {
  static const struct handle_kind kind = {UV_TCP, stream_close, stream_finish_close,
                                          stream_describe, descriptor_describe};
  if (flags != AF_UNSPEC && flags != AF_INET && flags != AF_INET6)
    return UV_EINVAL;
  if (!loop_of(loop)->provider)
    loop_of(loop)->provider = provider_preferred(loop_of(loop));
  stream_init(loop, (uv_stream_t *)handle, &kind);
  provider_of(handle)->init_stream((uv_stream_t *)handle);
  uv_os_sock_t socket;
  int error = flags == AF_UNSPEC ? 0 : ensure_socket(handle, (int)flags, &socket);
  if (error)
    handle_abandon(handle);
  return error;
}

int uv_tcp_init(uv_loop_t *loop, uv_tcp_t *handle) {
  return uv_tcp_init_ex(loop, handle, AF_UNSPEC);
}

int uv_tcp_open(uv_tcp_t *handle, uv_os_sock_t sock) {
  if (handle_is_closing(handle))
    return UV_EINVAL;
  int error = stream_awaits_socket(handle) ? UV_EBUSY : apply_options(handle, sock);
  if (!error)
    error = provider_of(handle)->open_stream((uv_stream_t *)handle, sock, SOCKET_FOREIGN);
  if (!error)
    stream_open(handle, UV_READABLE | UV_WRITABLE);
  return error;
}

static int prepare_bind(uv_tcp_t *handle, uv_os_sock_t socket, int family, unsigned flags) {
  int error = provider_of(handle)->set(socket, SOCKET_REBIND, 1);
  if (!error && flags & UV_TCP_REUSEPORT)
    error = provider_of(handle)->set(socket, SOCKET_BALANCE_PORT, 1);
  if (!error && family == AF_INET6)
    error = provider_of(handle)->set(socket, SOCKET_IPV6_ONLY, flags & UV_TCP_IPV6ONLY ? 1 : 0);
  return error;
}

int uv_tcp_bind(uv_tcp_t *handle, const struct sockaddr *addr, unsigned int flags) {
  if (!addr || address_size(addr) == 0 || handle_is_closing(handle) ||
      (flags & UV_TCP_IPV6ONLY && addr->sa_family != AF_INET6))
    return UV_EINVAL;
  uv_os_sock_t socket;
  int error = ensure_socket(handle, addr->sa_family, &socket);
  if (!error)
    error = prepare_bind(handle, socket, addr->sa_family, flags);
  if (!error)
    error = provider_of(handle)->bind(socket, addr);
  if (error && error != UV_EADDRINUSE)
    return error;

  /* Systems differ in which call finds an address in use, so it is always the later one. */
  handle_set_to(handle, STREAM_ADDRESS_IN_USE, error != 0);
  return 0;
}

int tcp_prepare_listen(uv_tcp_t *handle) {
  uv_os_sock_t socket;
  if (handle_has(handle, STREAM_ADDRESS_IN_USE))
    return UV_EADDRINUSE;
  return ensure_socket(handle, AF_INET, &socket);
}

int uv_tcp_connect(uv_connect_t *req, uv_tcp_t *handle, const struct sockaddr *addr,
                   uv_connect_cb cb) {
  if (!addr || address_size(addr) == 0 || handle_is_closing(handle))
    return UV_EINVAL;
  if (stream_is_listening(handle))
    return UV_EISCONN;
  if (stream_is_connecting(handle))
    return UV_EALREADY;
  int status = request_check(handle_loop(handle), req);
  if (status)
    return status;

  if (handle_has(handle, STREAM_ADDRESS_IN_USE)) {
    status = UV_EADDRINUSE;
  } else {
    uv_os_sock_t socket;
    status = ensure_socket(handle, addr->sa_family, &socket);
    if (status)
      return status;
    stream_allow(handle, UV_READABLE | UV_WRITABLE);
    status = provider_of(handle)->connect((uv_stream_t *)handle, addr);
    if (status && status != UV_ECONNREFUSED) /* which some systems know at once, and some later */
      return status;
  }
  connect_start(stream_of_tcp(handle), req, cb, status, addr);
  return 0;
}

static int get_name(const uv_tcp_t *handle, bool peer, struct sockaddr *name, int *size) {
  uv_os_sock_t socket;
  int error =
      handle_has(handle, STREAM_ADDRESS_IN_USE) ? UV_EADDRINUSE : tcp_socket(handle, &socket);
  return error ? error : provider_of(handle)->name(socket, peer, name, size);
}

int uv_tcp_getsockname(const uv_tcp_t *handle, struct sockaddr *name, int *namelen) {
  return get_name(handle, false, name, namelen);
}

int uv_tcp_getpeername(const uv_tcp_t *handle, struct sockaddr *name, int *namelen) {
  return get_name(handle, true, name, namelen);
}

int uv_tcp_nodelay(uv_tcp_t *handle, int enable) {
  uv_os_sock_t socket;
  int error = tcp_socket(handle, &socket)
                  ? 0
                  : provider_of(handle)->set(socket, SOCKET_NO_DELAY, enable != 0);
  if (!error)
    handle_set_to(handle, STREAM_NO_DELAY, enable);
  return error;
}

int uv_tcp_keepalive_ex(uv_tcp_t *handle, int on, unsigned int idle, unsigned int intvl,
                        unsigned int cnt) {
  struct socket_keepalive times = {idle, intvl, cnt};
  uv_os_sock_t socket;
  int error = tcp_socket(handle, &socket)
                  ? 0
                  : provider_of(handle)->set_keepalive(socket, on ? &times : NULL);
  if (!error && on && stream_of_tcp(handle)->role != ROLE_OPEN && !handle_is_closing(handle))
    error = save_keepalive(handle, &times);
  if (!error)
    handle_set_to(handle, STREAM_KEEPALIVE, on);
  return error;
}

int uv_tcp_keepalive(uv_tcp_t *handle, int enable, unsigned int delay) {
  return uv_tcp_keepalive_ex(handle, enable, delay, default_keepalive.interval,
                             default_keepalive.probes);
}

int uv_tcp_simultaneous_accepts(uv_tcp_t *handle, int enable) {
  handle_set_to(handle, STREAM_SERIAL_ACCEPTS, !enable);
  return 0;
}

int uv_tcp_close_reset(uv_tcp_t *handle, uv_close_cb close_cb) {
  uv_os_sock_t socket;
  int error = stream_of_tcp(handle)->shutdown ? UV_EINVAL : tcp_socket(handle, &socket);
  if (!error)
    error = provider_of(handle)->set(socket, SOCKET_RESET_ON_CLOSE, 1);
  if (!error)
    uv_close((uv_handle_t *)handle, close_cb);
  return error;
}
