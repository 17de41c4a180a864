/* What chaos needs to know of a descriptor before it cuts a read or a write. */
#include <limits.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#ifdef __sun
#  include <sys/filio.h>
#endif

#include "seam/chaos.h"
#include "unix.h"

/* Processes share a local socket as they do a pipe, and no system splits a small write to one. */
size_t os_atomic_write_size(uv_os_fd_t fd, uv_handle_type type) {
  int kind;
  struct stat status;
  if (getsockopt(fd, SOL_SOCKET, SO_TYPE, &kind, &(socklen_t){sizeof kind}) != 0)
    return fstat(fd, &status) == 0 && S_ISFIFO(status.st_mode) ? PIPE_BUF : SIZE_MAX;
  if (kind != SOCK_STREAM)
    return SIZE_MAX;
  return type == UV_TCP ? 1 : PIPE_BUF;
}

size_t os_bytes_waiting(uv_os_fd_t fd) {
  int size;
  return ioctl(fd, FIONREAD, &size) == 0 && size > 0 ? (size_t)size : 0;
}
