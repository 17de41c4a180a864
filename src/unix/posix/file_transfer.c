/* For systems whose kernel does not move bytes between descriptors. */
#include "fs/file.h"

ssize_t file_transfer(int target, int source, int64_t offset, size_t length) {
  (void)target;
  (void)source;
  (void)offset;
  (void)length;
  return UV_ENOTSUP;
}
