/* For systems with no call that makes two files share their blocks. */
#include "fs/file.h"

int file_clone(int source, int target, const char *target_path) {
  (void)source;
  (void)target;
  (void)target_path;
  return UV_ENOSYS;
}
