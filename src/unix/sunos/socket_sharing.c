/* Sharing a port on illumos, which does not spread the load between sockets. */
#include "net/net.h"

int socket_share_address(int fd) {
  return socket_set_integer(fd, SOL_SOCKET, SO_REUSEADDR, 1);
}

int socket_balance_port(int fd) {
  (void)fd;
  return UV_ENOTSUP;
}
