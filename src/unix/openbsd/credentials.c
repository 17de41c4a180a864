/* The peer of a Unix socket. */
#include "net/net.h"

int credentials_of_peer(int fd, xuv_credentials_t *peer) {
  struct sockpeercred found;
  if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &found, &(socklen_t){sizeof found}) < 0)
    return -errno;
  *peer = (xuv_credentials_t){found.pid, found.uid, found.gid};
  return 0;
}
