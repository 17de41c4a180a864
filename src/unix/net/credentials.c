/* The peer of a pipe handle. */
#include "net/credentials.h"

#include "net/net.h"

int transport_pipe_credentials(const uv_pipe_t *pipe, xuv_credentials_t *peer) {
  int fd = pipe->io_watcher.fd;
  struct sockaddr_storage own = {0};
  if (getsockname(fd, (struct sockaddr *)&own, &(socklen_t){sizeof own}) < 0)
    return -errno;
  /* Some systems give an unnamed Unix socket no family. */
  if (own.ss_family != AF_UNIX && own.ss_family != AF_UNSPEC)
    return UV_ENOTSOCK;
  int error = credentials_of_peer(fd, peer);
  return error == UV_EINVAL ? UV_ENOTCONN : error;
}
