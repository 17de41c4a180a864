/* The size of a file system. POSIX gives its type no number. */
#include <sys/statvfs.h>

#include "fs/file.h"

int os_fs_statfs(const char *path, uv_statfs_t *volume) {
  struct statvfs found;
  while (statvfs(path, &found) < 0)
    if (errno != EINTR)
      return -errno;
  *volume = (uv_statfs_t){VOLUME_COUNTS(found), .f_frsize = found.f_frsize};
  return 0;
}
