/* For kernels that have no source-specific multicast. */
#include "net/net.h"

int socket_set_source_membership(int fd, const struct socket_membership *membership, bool join) {
  (void)fd;
  (void)membership;
  (void)join;
  return UV_ENOSYS;
}
