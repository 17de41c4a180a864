/* Closing descriptors and setting their flags; pipes and socket pairs for users. */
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

static int finish_pair(const int made[2], int flags0, int flags1, int pair[2]) {
  int error = flags0 & UV_NONBLOCK_PIPE ? descriptor_set_nonblocking(made[0], true) : 0;
  if (!error && flags1 & UV_NONBLOCK_PIPE)
    error = descriptor_set_nonblocking(made[1], true);
  for (int end = 0; end < 2; end++) {
    if (error)
      descriptor_close(made[end]);
    else
      pair[end] = made[end];
  }
  return error;
}

int uv_pipe(uv_file fds[2], int read_flags, int write_flags) {
  int made[2];
  int error = descriptor_pipe(made);
  return error ? error : finish_pair(made, read_flags, write_flags, fds);
}

int uv_socketpair(int type, int protocol, uv_os_sock_t socket_vector[2], int flags0, int flags1) {
  int made[2];
  int error = descriptor_socket_pair(type, protocol, made);
  return error ? error : finish_pair(made, flags0, flags1, socket_vector);
}
