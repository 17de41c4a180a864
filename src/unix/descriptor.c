/* Closing descriptors, and setting their flags and options. */
#include <fcntl.h>

#include "unix.h"

int uv_translate_sys_error(int sys_errno) {
  return sys_errno > 0 ? -sys_errno : sys_errno;
}

/* Never retried: after EINTR the number is free already, and may be another thread's. */
int descriptor_close(int fd) {
  int saved = errno;
  int error = status_of(close(fd));
  errno = saved;
  return error == UV_EINTR || error == -EINPROGRESS ? 0 : error;
}

int descriptor_set_nonblocking(int fd, bool on) {
  int before = fcntl(fd, F_GETFL);
  if (before < 0)
    return -errno;
  int after = on ? before | O_NONBLOCK : before & ~O_NONBLOCK;
  return after == before ? 0 : status_of(fcntl(fd, F_SETFL, after));
}

int descriptor_set_close_on_exec(int fd, bool on) {
  return status_of(fcntl(fd, F_SETFD, on ? FD_CLOEXEC : 0));
}

int descriptor_mark_new(int result) {
  if (result < 0)
    return -errno;
  int error = descriptor_set_close_on_exec(result, true);
  if (error)
    descriptor_close(result);
  return error ? error : result;
}

int socket_set_integer(int fd, int level, int name, int value) {
  return status_of(setsockopt(fd, level, name, &value, sizeof value));
}
