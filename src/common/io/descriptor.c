/* The calls that reach the OS object behind any kind of handle. */
#include "io/poll.h"
#include "io/stream.h"
#include "io/udp.h"

int uv_fileno(const uv_handle_t *handle, uv_os_fd_t *fd) {
  const void *any = handle;
  switch (handle->type) {
  case UV_TCP:
  case UV_NAMED_PIPE:
  case UV_TTY: return stream_descriptor(stream_of(any), fd);
  case UV_UDP: return readiness_fd(&udp_of(any)->readiness, fd);
  case UV_POLL:
    return handle_is_closing(handle) ? UV_EBADF : readiness_fd(&poll_handle_of(any)->readiness, fd);
  default: return UV_EINVAL;
  }
}

static int buffer_size(uv_handle_t *handle, enum socket_option option, int *value) {
  if (!handle || !value)
    return UV_EINVAL;
  if (handle->type != UV_TCP && handle->type != UV_NAMED_PIPE && handle->type != UV_UDP)
    return UV_ENOTSUP;
  uv_os_fd_t fd;
  int error = uv_fileno(handle, &fd);
  if (error)
    return error;
  uv_os_sock_t socket = socket_from_fd(fd);
  return *value == 0 ? provider_of(handle)->get(socket, option, value)
                     : provider_of(handle)->set(socket, option, *value);
}

int uv_send_buffer_size(uv_handle_t *handle, int *value) {
  return buffer_size(handle, SOCKET_SEND_BUFFER, value);
}

int uv_recv_buffer_size(uv_handle_t *handle, int *value) {
  return buffer_size(handle, SOCKET_RECEIVE_BUFFER, value);
}
