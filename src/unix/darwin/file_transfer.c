/* Moves bytes from a file to a stream socket inside the kernel. */
#include <sys/socket.h>

#include "fs/file.h"

/* A call that fails for a full socket or a signal still reports what it had sent. */
ssize_t file_transfer(int target, int source, int64_t offset, size_t length) {
  off_t sent = (off_t)length;
  int error = status_of(sendfile(source, target, offset, &sent, NULL, 0));
  if (!error || ((error == UV_EAGAIN || error == UV_EINTR) && sent > 0))
    return (ssize_t)sent;
  return error == UV_ENOTSOCK || error == UV_EINVAL || error == -EOPNOTSUPP ? UV_ENOTSUP : error;
}
