/* Here sendfile() may wait for the disk, and there is no telling beforehand. */
#include "net/net.h"

ssize_t zero_copy_send(int fd, bool is_socket, int file, int64_t offset, size_t size) {
  (void)fd;
  (void)is_socket;
  (void)file;
  (void)offset;
  (void)size;
  return UV_ENOTSUP;
}
