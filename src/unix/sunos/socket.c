/* Sockets on illumos: sharing a port, and the peer of a Unix socket. */
#include "net/net.h"

#include <ucred.h>

int socket_share_address(int fd) {
  return socket_set_integer(fd, SOL_SOCKET, SO_REUSEADDR, 1);
}

/* illumos does not spread the load between sockets. */
int socket_balance_port(int fd) {
  (void)fd;
  return UV_ENOTSUP;
}

int credentials_of_peer(int fd, xuv_credentials_t *peer) {
  ucred_t *found = NULL;
  if (getpeerucred(fd, &found) < 0)
    return -errno;
  *peer = (xuv_credentials_t){ucred_getpid(found), ucred_geteuid(found), ucred_getegid(found)};
  ucred_free(found);
  return 0;
}
