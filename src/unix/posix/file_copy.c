/* For systems whose kernel neither clones a file nor moves bytes between descriptors. */
#include "fs/file.h"

int file_clone(int source, int target, const char *target_path) {
  (void)source;
  (void)target;
  (void)target_path;
  return UV_ENOSYS;
}

ssize_t file_transfer(int target, int source, int64_t offset, size_t length) {
  (void)target;
  (void)source;
  (void)offset;
  (void)length;
  return UV_ENOTSUP;
}
