/* Makes two files share their blocks. APFS clones only to a new name, which replaces the target. */
#include <stdio.h>
#include <sys/clonefile.h>

#include "fs/file.h"

int file_clone(int source, int target, const char *target_path) {
  struct stat named;
  char spare[PATH_MAX];
  (void)target;
  if (lstat(target_path, &named) < 0)
    return -errno;
  if (!S_ISREG(named.st_mode) || named.st_nlink > 1)
    return UV_ENOTSUP; /* a link would be cut, where a copy writes through it */
  int length = snprintf(spare, sizeof spare, "%s.%llx", target_path, named.st_ino);
  if (length < 0 || (size_t)length >= sizeof spare)
    return UV_ENAMETOOLONG;
  if (fclonefileat(source, AT_FDCWD, spare, 0) < 0)
    return -errno;
  int error = os_fs_rename(spare, target_path);
  if (error)
    (void)os_fs_unlink(spare);
  return error;
}
