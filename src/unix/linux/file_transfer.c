/* Moves bytes between descriptors inside the kernel. */
#include <sys/sendfile.h>
#include <sys/syscall.h>

#include "fs/file.h"

/* copy_file_range() can share blocks, or copy on a file server, but only between regular files.
 * It refuses others with many different errors, and takes a generated file for an empty one, so
 * the verdict on anything but progress is left to sendfile(). */
ssize_t file_transfer(int target, int source, int64_t offset, size_t length) {
  off_t from = offset;
  ssize_t moved = syscall(SYS_copy_file_range, source, &from, target, NULL, length, 0);
  if (moved > 0)
    return moved;
  moved = count_of(sendfile(target, source, &from, length));
  bool refused =
      moved == UV_EINVAL || moved == UV_ESPIPE || moved == UV_ENOSYS || moved == UV_EPERM;
  return refused ? UV_ENOTSUP : moved;
}
