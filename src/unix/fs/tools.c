/* Locking a file, and putting one in another's place. */
#include <fcntl.h>
#include <sys/file.h>

#include "seam/fs_tools.h"
#include "unix.h"

static int change_lock(uv_file file, int operation) {
  RETURN_UNINTERRUPTED(flock(file, operation));
}

/* The locks of fcntl() would belong to the process, and end when it closed any opening of the file.
 * Whether a failed flock() keeps the lock that was held differs between systems. */
int os_fs_lock(uv_file file, int flags) {
  int error = change_lock(file, LOCK_UN);
  if (error || flags & XUV_LOCK_RELEASE)
    return error;
  return change_lock(file, (flags & XUV_LOCK_SHARED ? LOCK_SH : LOCK_EX) |
                               (flags & XUV_LOCK_NOWAIT ? LOCK_NB : 0));
}

size_t os_fs_folder_length(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? (size_t)(slash + 1 - path) : 0;
}

/* Some file systems have nothing to flush for a folder. */
static int flush_folder(int folder) {
  int error = os_fs_fsync(folder);
  return error == UV_EINVAL || error == UV_ENOTSUP ? 0 : error;
}

/* The flush can fail when the old file has lost its name, so that gets another until then. */
int os_fs_put_in_place(const struct replacement *names) {
  int folder = os_fs_open(names->folder, O_RDONLY | O_DIRECTORY, 0);
  if (folder < 0)
    return folder;
  bool has_spare = names->spare && os_fs_link(names->path, names->spare) == 0;
  int result = os_fs_rename(names->fresh, names->path);
  if (result == 0 && (result = flush_folder(folder)) != 0) {
    bool is_undone = has_spare ? os_fs_rename(names->spare, names->path) == 0
                               : !names->spare && os_fs_unlink(names->path) == 0;
    result = is_undone ? result : XUV_FS_NOT_FLUSHED;
  }
  if (has_spare)
    (void)os_fs_unlink(names->spare);
  descriptor_close(folder);
  return result;
}
