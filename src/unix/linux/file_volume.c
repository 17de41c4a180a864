/* The type and size of a file system. */
#include <sys/vfs.h>

#include "fs/file.h"

int os_fs_statfs(const char *path, uv_statfs_t *volume) {
  struct statfs found;
  while (statfs(path, &found) < 0)
    if (errno != EINTR)
      return -errno;
  *volume = (uv_statfs_t){VOLUME_COUNTS(found), .f_type = (uint32_t)found.f_type,
                          .f_frsize = (uint64_t)found.f_frsize};
  return 0;
}
