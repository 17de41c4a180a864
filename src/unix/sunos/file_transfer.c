/* Moves bytes from a file to a socket, or to another file, inside the kernel. */
#include <sys/sendfile.h>

#include "fs/file.h"

/* A call that fails may have sent some bytes, which only the offset tells. A range that passes
 * the end of the file is refused. */
ssize_t file_transfer(int target, int source, int64_t offset, size_t length) {
  off_t from = offset;
  ssize_t moved = count_of(sendfile(target, source, &from, length));
  if (from > offset)
    return (ssize_t)(from - offset);
  bool refused = moved == UV_EINVAL || moved == UV_EAFNOSUPPORT || moved == -EOPNOTSUPP;
  return refused ? UV_ENOTSUP : moved;
}
