/* Copying inside the kernel. */
#include <sys/socket.h>

#include "fs/file.h"

/* No call makes two files share their blocks. */
int file_clone(int source, int target, const char *target_path) {
  (void)source;
  (void)target;
  (void)target_path;
  return UV_ENOSYS;
}

static ssize_t copy_range(int target, int source, off_t offset, size_t length) {
  ssize_t moved = copy_file_range(source, &offset, target, NULL, length, 0);
  return moved > 0 ? moved : UV_ENOTSUP;
}

/* A call that fails for a full socket or a signal still reports what it had sent. */
ssize_t file_transfer(int target, int source, int64_t offset, size_t length) {
  off_t sent = 0;
  int error = status_of(sendfile(source, target, offset, length, NULL, &sent, 0));
  if (!error || sent > 0)
    return (ssize_t)sent;
  if (error == UV_ENOTSOCK)
    return copy_range(target, source, offset, length);
  /* ENOTCONN also stands for a peer that has gone, which write() tells apart. */
  return error == UV_ENOTCONN || error == UV_EINVAL ? UV_ENOTSUP : error;
}
