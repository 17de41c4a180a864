/* The peer of a Unix socket. */
#include "net/net.h"

#include <sys/un.h>

int credentials_of_peer(int fd, xuv_credentials_t *peer) {
  struct unpcbid found;
  if (getsockopt(fd, 0 /* the local protocol */, LOCAL_PEEREID, &found,
                 &(socklen_t){sizeof found}) < 0)
    return -errno;
  *peer = (xuv_credentials_t){found.unp_pid, found.unp_euid, found.unp_egid};
  return 0;
}
