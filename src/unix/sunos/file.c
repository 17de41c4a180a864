/* Copying inside the kernel, and the kind of a folder's entry. */
#include <sys/sendfile.h>

#include "fs/file.h"

/* No call makes two files share their blocks. */
int file_clone(int source, int target, const char *target_path) {
  (void)source;
  (void)target;
  (void)target_path;
  return UV_ENOSYS;
}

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

/* A folder's entry does not tell the kind of its file. */
uv_dirent_type_t file_entry_type(const struct dirent *entry) {
  (void)entry;
  return UV_DIRENT_UNKNOWN;
}
