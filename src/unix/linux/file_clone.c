/* Makes two files share their blocks, on file systems that copy on write. */
#include <sys/ioctl.h>

#include "fs/file.h"

/* FICLONERANGE and its argument. A length of 0 reaches to the end of the source. */
struct clone_range {
  int64_t source;
  uint64_t from, length, to;
};
#define CLONE_RANGE _IOW(0x94, 13, struct clone_range)

enum {
  BLOCK_MULTIPLE = 1 << 24 /* of any file system's block size */
};

static int clone_at(int source, int target, uint64_t offset) {
  struct clone_range range = {.source = source, .to = offset};
  RETURN_UNINTERRUPTED(ioctl(target, CLONE_RANGE, &range));
}

/* The target must be emptied first, so a clone behind its end shows whether that is worth it. */
int file_clone(int source, int target, const char *target_path) {
  (void)target_path;
  uv_stat_t old;
  int error = os_fs_fstat(target, &old);
  if (!error && old.st_size > 0) {
    error = clone_at(source, target, (old.st_size / BLOCK_MULTIPLE + 1) * BLOCK_MULTIPLE);
    if (!error)
      error = os_fs_ftruncate(target, 0);
  }
  return error ? error : clone_at(source, target, 0);
}
