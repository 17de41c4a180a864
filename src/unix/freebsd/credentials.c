/* The peer of a Unix socket. */
#include "net/net.h"

#include <sys/ucred.h>
#include <sys/un.h>

int credentials_of_peer(int fd, xuv_credentials_t *peer) {
  struct xucred found;
  if (getsockopt(fd, SOL_LOCAL, LOCAL_PEERCRED, &found, &(socklen_t){sizeof found}) < 0)
    return -errno;
  *peer = (xuv_credentials_t){found.cr_pid, found.cr_uid, found.cr_groups[0]};
  return 0;
}
