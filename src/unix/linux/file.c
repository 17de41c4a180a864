/* Copying inside the kernel, and the type and size of a file system. */
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <sys/vfs.h>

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
  struct stat old;
  int error;
  SET_UNINTERRUPTED(error, fstat(target, &old));
  if (!error && old.st_size > 0) {
    error = clone_at(source, target, ((uint64_t)old.st_size / BLOCK_MULTIPLE + 1) * BLOCK_MULTIPLE);
    if (!error)
      SET_UNINTERRUPTED(error, ftruncate(target, 0));
  }
  return error ? error : clone_at(source, target, 0);
}

/* copy_file_range() can share blocks, or copy on a file server, but only between regular files.
 * It refuses others with many different errors, and takes a generated file for an empty one, so
 * anything but progress is retried with sendfile(). */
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

int os_fs_statfs(const char *path, uv_statfs_t *volume) {
  struct statfs found;
  while (statfs(path, &found) < 0)
    if (errno != EINTR)
      return -errno;
  *volume = (uv_statfs_t){VOLUME_COUNTS(found), .f_type = (uint32_t)found.f_type,
                          .f_frsize = (uint64_t)found.f_frsize};
  return 0;
}
