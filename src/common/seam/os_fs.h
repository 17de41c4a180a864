/* The file system calls that an OS supplies.
 *
 * Each does what the uv_fs_* call of the same name documents. It may block, may run on any thread
 * and knows nothing of loops or requests. It returns 0, a count or a descriptor, or else a UV_E*
 * code, and then has stored and kept nothing. Paths are never NULL; on Windows they are WTF-8. */
#ifndef XUV_SEAM_OS_FS_H
#define XUV_SEAM_OS_FS_H

#include "base/base.h"

/* What to do when a path ends in a symbolic link. */
enum links {
  LINKS_FOLLOW,
  LINKS_KEEP
};

/* The OS's own code behind `result`, which the last of these calls on this thread returned. */
int os_fs_system_error(ssize_t result);

/* Content. Descriptors are not inherited by children. A negative offset to read or write stands
 * for the current position, which then moves; any other leaves it alone. There is at least one
 * buffer. A read may be short. A write or a send is short only if an error cut it off, or the
 * source ended. */

int os_fs_open(const char *path, int flags, int mode);
int os_fs_close(uv_file file);
ssize_t os_fs_read(uv_file file, const uv_buf_t *buffers, unsigned count, int64_t offset);
ssize_t os_fs_write(uv_file file, const uv_buf_t *buffers, unsigned count, int64_t offset);
ssize_t os_fs_sendfile(uv_file target, uv_file source, int64_t offset, size_t length);
int os_fs_ftruncate(uv_file file, int64_t size);
int os_fs_fsync(uv_file file);
int os_fs_fdatasync(uv_file file);
int os_fs_copyfile(const char *source_path, const char *target_path, int flags);

/* Metadata. A time is in seconds since 1970; an infinity is now, and NaN is no change. */

int os_fs_stat(const char *path, enum links links, uv_stat_t *status);
int os_fs_fstat(uv_file file, uv_stat_t *status);
int os_fs_statfs(const char *path, uv_statfs_t *volume);
int os_fs_access(const char *path, int mode);
int os_fs_chmod(const char *path, int mode);
int os_fs_fchmod(uv_file file, int mode);
int os_fs_chown(const char *path, enum links links, uv_uid_t user, uv_gid_t group);
int os_fs_fchown(uv_file file, uv_uid_t user, uv_gid_t group);
int os_fs_utime(const char *path, enum links links, double accessed, double modified);
int os_fs_futime(uv_file file, double accessed, double modified);

/* Names. A `text` is for memory_free(). A `pattern` ends in marks, which are replaced. */

enum {
  PATTERN_MARKS = 6
};

int os_fs_unlink(const char *path);
int os_fs_rename(const char *path, const char *new_path);
int os_fs_link(const char *path, const char *new_path);
int os_fs_symlink(const char *target, const char *path, int flags);
int os_fs_readlink(const char *path, char **text);
int os_fs_realpath(const char *path, char **text);
int os_fs_mkdir(const char *path, int mode);
int os_fs_rmdir(const char *path);
int os_fs_mkdtemp(char *pattern);
int os_fs_mkstemp(char *pattern);

/* Listing. A `listing` is the OS's own, and is used by one thread at a time. */

int os_fs_opendir(const char *path, void **listing);

/* Gives the next entry, "." and ".." included, or UV_EOF. The name lasts until the next call. */
int os_fs_readdir(void *listing, uv_dirent_t *entry);

void os_fs_closedir(void *listing);

#endif
