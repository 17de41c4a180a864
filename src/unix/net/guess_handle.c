/* Which kind of handle suits a descriptor. */
#include "unix.h"

#include <sys/socket.h>
#include <sys/stat.h>

static uv_handle_type guess_socket(int fd) {
  struct sockaddr_storage address = {0};
  int type;
  if (getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address}) != 0 ||
      getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) != 0)
    return UV_UNKNOWN_HANDLE;
  if (address.ss_family == AF_INET || address.ss_family == AF_INET6) {
    if (type == SOCK_DGRAM)
      return UV_UDP;
    return type == SOCK_STREAM ? UV_TCP : UV_UNKNOWN_HANDLE;
  }
  /* Some systems give no address at all for the ends of a socket pair. */
  bool local = address.ss_family == AF_UNIX || address.ss_family == AF_UNSPEC;
  return local && type == SOCK_STREAM ? UV_NAMED_PIPE : UV_UNKNOWN_HANDLE;
}

uv_handle_type uv_guess_handle(uv_file file) {
  struct stat status;
  if (isatty(file))
    return UV_TTY;
  int error;
  SET_UNINTERRUPTED(error, fstat(file, &status));
  if (error)
    return UV_UNKNOWN_HANDLE;
  if (S_ISREG(status.st_mode) || S_ISCHR(status.st_mode))
    return UV_FILE;
  if (S_ISFIFO(status.st_mode))
    return UV_NAMED_PIPE;
  return S_ISSOCK(status.st_mode) ? guess_socket(file) : UV_UNKNOWN_HANDLE;
}
