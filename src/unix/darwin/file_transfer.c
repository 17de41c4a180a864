/* Moves bytes from a file to a stream socket inside the kernel. */
#include <sys/socket.h>

#include "fs/file.h"

/* A call that fails for a full socket or a signal still reports what it had sent. */
ssize_t file_transfer(int target, int source, int64_t offset, size_t length) {
  /* SIGPIPE would go to the whole process, so blocking it in this thread is not enough. */
  (void)setsockopt(target, SOL_SOCKET, SO_NOSIGPIPE, &(int){1}, sizeof(int));
  off_t sent = (off_t)length;
  int error = status_of(sendfile(source, target, offset, &sent, NULL, 0));
  if (!error || ((error == UV_EAGAIN || error == UV_EINTR) && sent > 0))
    return (ssize_t)sent;
  return error == UV_ENOTSOCK || error == UV_EINVAL || error == -EOPNOTSUPP ? UV_ENOTSUP : error;
}
