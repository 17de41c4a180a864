/* Flushing a file to its storage. On macOS fsync() stops at the drive's cache. */
#include "fs/file.h"

/* Each is weaker than the one before, and is understood by more file systems. */
static int flush(int fd) {
  if (fcntl(fd, F_FULLFSYNC) == 0)
    return 0;
  if (errno == EINTR || errno == EIO)
    return -1;
  return fcntl(fd, F_BARRIERFSYNC) == 0 ? 0 : fsync(fd);
}

int os_fs_fsync(uv_file file) {
  RETURN_UNINTERRUPTED(flush(file));
}

int os_fs_fdatasync(uv_file file) {
  return os_fs_fsync(file);
}
