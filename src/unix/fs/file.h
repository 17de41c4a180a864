/* What the file calls need from each Unix, and what they share. Errors are UV_E* codes. */
#ifndef XUV_UNIX_FS_FILE_H
#define XUV_UNIX_FS_FILE_H

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include "seam/os_fs.h"
#include "unix.h"

/* The fields that every `struct statfs` and `struct statvfs` has, for a uv_statfs_t. */
#define VOLUME_COUNTS(from)                                                                        \
  .f_bsize = (uint64_t)(from).f_bsize, .f_blocks = (uint64_t)(from).f_blocks,                      \
  .f_bfree = (uint64_t)(from).f_bfree, .f_bavail = (uint64_t)(from).f_bavail,                      \
  .f_files = (uint64_t)(from).f_files, .f_ffree = (uint64_t)(from).f_ffree

static inline uv_timespec_t file_time(struct timespec time) {
  return (uv_timespec_t){(long)time.tv_sec, time.tv_nsec};
}

/* os_fs_sendfile() with its arguments checked, and no guard against SIGPIPE. */
ssize_t file_send_range(int target, int source, int64_t offset, size_t length);

/* Each system supplies the rest, and os_fs_statfs() and the two flushes. */

/* os_fs_stat() or, if `path` is NULL, os_fs_fstat(), by a call that tells more than stat().
 * UV_ENOSYS if there is none, or it is refused. */
int file_status_extended(int fd, const char *path, enum links links, uv_stat_t *status);

/* Fills in the fields that systems name differently or lack: times, flags and generation. */
void file_times(const struct stat *from, uv_stat_t *status);

uv_dirent_type_t file_entry_type(const struct dirent *entry);

/* Has the kernel move 1 to `length` bytes of `source`, from `offset`, to the position of `target`.
 * One attempt: it may give UV_EINTR, UV_EAGAIN, or 0 at the end. UV_ENOTSUP means that nothing was
 * moved and that reading and writing should be tried. It may raise SIGPIPE. */
ssize_t file_transfer(int target, int source, int64_t offset, size_t length);

/* Makes `target`, open at `target_path`, share the blocks of `source` in place of its own. Where
 * that cannot be done it keeps them. On success the path may name another file than the
 * descriptor does. */
int file_clone(int source, int target, const char *target_path);

#endif
