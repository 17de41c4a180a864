/* Making descriptors that no child inherits, with the atomic flags of POSIX.1-2024. */
#include <fcntl.h>

#include "unix.h"

int descriptor_pipe(int fds[2]) {
  return status_of(pipe2(fds, O_CLOEXEC));
}

int descriptor_socket_pair(int type, int protocol, int fds[2]) {
  return status_of(socketpair(AF_UNIX, type | SOCK_CLOEXEC, protocol, fds));
}

int descriptor_socket(int family, int type) {
  return (int)count_of(socket(family, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
}

int descriptor_accept(int listener) {
  return (int)count_of(accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK));
}

ssize_t descriptor_receive(int fd, struct msghdr *message) {
  return count_of(recvmsg(fd, message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC));
}
