/* What chaos needs to know of a handle before it cuts a read or a write. */
#include "win.h"

#include "seam/chaos.h"
#include "seam/socket.h"

/* A pipe may be in message mode, and asking about one can block. */
size_t os_atomic_write_size(uv_os_fd_t fd, uv_handle_type type) {
  (void)fd;
  return type == UV_TCP ? 1 : SIZE_MAX;
}

size_t os_bytes_waiting(uv_os_fd_t fd) {
  u_long size;
  return ioctlsocket(socket_from_fd(fd), (long)FIONREAD, &size) == 0 ? size : 0;
}
