/* Making descriptors on macOS, which can only mark them close-on-exec afterwards. */
#include <fcntl.h>

#include "unix.h"

static int mark_pair(int result, const int fds[2]) {
  if (result < 0)
    return -errno;
  (void)descriptor_set_close_on_exec(fds[0], true); /* cannot fail on an open descriptor */
  (void)descriptor_set_close_on_exec(fds[1], true);
  return 0;
}

int descriptor_pipe(int fds[2]) {
  return mark_pair(pipe(fds), fds);
}

int descriptor_socket_pair(int type, int protocol, int fds[2]) {
  return mark_pair(socketpair(AF_UNIX, type, protocol, fds), fds);
}

int descriptor_socket(int family, int type) {
  int fd = socket(family, type, 0);
  if (fd < 0)
    return -errno;
  (void)descriptor_set_close_on_exec(fd, true);
  int error = descriptor_set_nonblocking(fd, true);
  if (error)
    descriptor_close(fd);
  return error ? error : fd;
}

/* accept() closes the connection if it finds no descriptor for it, so one is tried for first. */
int descriptor_accept(int listener) {
  int trial = fcntl(listener, F_DUPFD_CLOEXEC, 0);
  if (trial < 0)
    return errno == EINVAL ? UV_EMFILE : -errno; /* EINVAL: the limit is 0 */
  descriptor_close(trial);
  int fd = accept(listener, NULL, NULL);
  if (fd < 0)
    return -errno;
  (void)descriptor_set_close_on_exec(fd, true);
  (void)descriptor_set_nonblocking(fd, true); /* It already is, if the listener is. */
  return fd;
}

ssize_t descriptor_receive(int fd, struct msghdr *message) {
  ssize_t size = recvmsg(fd, message, MSG_DONTWAIT);
  if (size < 0)
    return -errno;
  for (struct cmsghdr *part = CMSG_FIRSTHDR(message); part; part = CMSG_NXTHDR(message, part)) {
    if (part->cmsg_level != SOL_SOCKET || part->cmsg_type != SCM_RIGHTS)
      continue;
    /* A part that was cut short still claims its full length. */
    size_t room = message->msg_controllen - (size_t)((char *)part - (char *)message->msg_control);
    part->cmsg_len = (socklen_t)SMALLER(part->cmsg_len, room);
    const int *fds = (const int *)(void *)CMSG_DATA(part);
    for (size_t i = 0; i < (part->cmsg_len - CMSG_LEN(0)) / sizeof *fds; i++)
      (void)descriptor_set_close_on_exec(fds[i], true);
  }
  return size;
}
