/* The type and size of a file system. statvfs() gives no type, and on macOS counts in 32 bits. */
#include <sys/param.h>

#include <sys/mount.h>

#include "fs/file.h"

int os_fs_statfs(const char *path, uv_statfs_t *volume) {
  struct statfs found;
  while (statfs(path, &found) < 0)
    if (errno != EINTR)
      return -errno;
  *volume = (uv_statfs_t){VOLUME_COUNTS(found), .f_type = found.f_type, .f_frsize = found.f_bsize};
  return 0;
}
