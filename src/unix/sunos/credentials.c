/* The peer of a Unix socket. */
#include "net/credentials.h"

#include <ucred.h>

int credentials_of_peer(int fd, xuv_credentials_t *peer) {
  ucred_t *found = NULL;
  if (getpeerucred(fd, &found) < 0)
    return -errno;
  *peer = (xuv_credentials_t){ucred_getpid(found), ucred_geteuid(found), ucred_getegid(found)};
  ucred_free(found);
  return 0;
}
