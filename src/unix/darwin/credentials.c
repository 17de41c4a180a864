/* The peer of a Unix socket. */
#include "net/net.h"

#include <sys/un.h>

int credentials_of_peer(int fd, xuv_credentials_t *peer) {
  uid_t user;
  gid_t group;
  pid_t process = -1;
  if (getpeereid(fd, &user, &group) < 0)
    return -errno;
  /* This is not known once the peer has closed. */
  (void)getsockopt(fd, SOL_LOCAL, LOCAL_PEERPID, &process, &(socklen_t){sizeof process});
  *peer = (xuv_credentials_t){process, user, group};
  return 0;
}
