/* Sharing a port on Linux. */
#include "net/net.h"

int socket_share_address(int fd) {
  return socket_set_integer(fd, SOL_SOCKET, SO_REUSEADDR, 1);
}

int socket_balance_port(int fd) {
  return socket_set_integer(fd, SOL_SOCKET, SO_REUSEPORT, 1);
}
