/* Sharing a port, by the BSD rule: SO_REUSEPORT lets sockets bind together, and the last one
 * gets the traffic. */
#include "net/net.h"

/* FreeBSD has a second option that spreads the load. */
#ifndef SO_REUSEPORT_LB
#  define SO_REUSEPORT_LB 0
#endif

int socket_share_address(int fd) {
  return socket_set_integer(fd, SOL_SOCKET, SO_REUSEPORT, 1);
}

int socket_balance_port(int fd) {
  return SO_REUSEPORT_LB ? socket_set_integer(fd, SOL_SOCKET, SO_REUSEPORT_LB, 1) : UV_ENOTSUP;
}
