/* Copying inside the kernel, and flushing to storage. */
#include <stdio.h>
#include <sys/clonefile.h>
#include <sys/socket.h>

#include "fs/file.h"

/* APFS clones only to a new name, which replaces the target. */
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
  int error;
  SET_UNINTERRUPTED(error, rename(spare, target_path));
  if (error)
    (void)unlink(spare);
  return error;
}

/* A call that fails for a full socket or a signal still reports what it had sent. */
ssize_t file_transfer(int target, int source, int64_t offset, size_t length) {
  /* SIGPIPE would go to the whole process, so blocking it in this thread is not enough. */
  (void)socket_set_integer(target, SOL_SOCKET, SO_NOSIGPIPE, 1);
  off_t sent = (off_t)length;
  int error = status_of(sendfile(source, target, offset, &sent, NULL, 0));
  if (!error || ((error == UV_EAGAIN || error == UV_EINTR) && sent > 0))
    return (ssize_t)sent;
  /* ENOTCONN also stands for a peer that has gone, which write() tells apart. */
  return error == UV_ENOTCONN || error == UV_ENOTSOCK || error == UV_EINVAL || error == -EOPNOTSUPP
             ? UV_ENOTSUP
             : error;
}

/* fsync() stops at the drive's cache. Each of these is weaker than the one before, and is
 * understood by more file systems. */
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
