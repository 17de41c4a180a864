/* A file's status, permissions, owner and times. */
#include <math.h>

#include "fs/file.h"

static int link_flags(enum links links) {
  return links == LINKS_KEEP ? AT_SYMLINK_NOFOLLOW : 0;
}

static int query(int fd, const char *path, enum links links, struct stat *found) {
  RETURN_UNINTERRUPTED(path ? fstatat(fd, path, found, link_flags(links)) : fstat(fd, found));
}

static int file_status(int fd, const char *path, enum links links, uv_stat_t *status) {
  int error = file_status_extended(fd, path, links, status);
  if (error != UV_ENOSYS)
    return error;
  struct stat found;
  error = query(fd, path, links, &found);
  if (error)
    return error;
  *status = (uv_stat_t){
      .st_dev = (uint64_t)found.st_dev,
      .st_mode = found.st_mode,
      .st_nlink = found.st_nlink,
      .st_uid = found.st_uid,
      .st_gid = found.st_gid,
      .st_rdev = (uint64_t)found.st_rdev,
      .st_ino = found.st_ino,
      .st_size = (uint64_t)found.st_size,
      .st_blksize = (uint64_t)found.st_blksize,
      .st_blocks = (uint64_t)found.st_blocks,
  };
  file_times(&found, status);
  return 0;
}

int os_fs_stat(const char *path, enum links links, uv_stat_t *status) {
  return file_status(AT_FDCWD, path, links, status);
}

int os_fs_fstat(uv_file file, uv_stat_t *status) {
  return file < 0 ? UV_EBADF : file_status(file, NULL, LINKS_FOLLOW, status);
}

int os_fs_access(const char *path, int mode) {
  RETURN_UNINTERRUPTED(access(path, mode));
}

int os_fs_chmod(const char *path, int mode) {
  RETURN_UNINTERRUPTED(chmod(path, (mode_t)mode));
}

int os_fs_fchmod(uv_file file, int mode) {
  RETURN_UNINTERRUPTED(fchmod(file, (mode_t)mode));
}

int os_fs_chown(const char *path, enum links links, uv_uid_t user, uv_gid_t group) {
  RETURN_UNINTERRUPTED(fchownat(AT_FDCWD, path, user, group, link_flags(links)));
}

int os_fs_fchown(uv_file file, uv_uid_t user, uv_gid_t group) {
  RETURN_UNINTERRUPTED(fchown(file, user, group));
}

/* False if a time_t cannot hold the time. */
static bool convert_time(double seconds, struct timespec *time) {
  const double limit = sizeof(time_t) < sizeof(int64_t) ? 0x1p31 : 0x1p63;
  if (!isfinite(seconds)) {
    *time = (struct timespec){.tv_nsec = isnan(seconds) ? UTIME_OMIT : UTIME_NOW};
    return true;
  }
  if (seconds <= -limit || seconds >= limit)
    return false;
  time->tv_sec = (time_t)seconds;
  time->tv_nsec = (long)((seconds - (double)time->tv_sec) * 1e9);
  if (time->tv_nsec < 0) {
    time->tv_sec--;
    time->tv_nsec += (long)NS_PER_SECOND;
  }
  return true;
}

int os_fs_utime(const char *path, enum links links, double accessed, double modified) {
  struct timespec times[2];
  if (!convert_time(accessed, &times[0]) || !convert_time(modified, &times[1]))
    return UV_EINVAL;
  RETURN_UNINTERRUPTED(utimensat(AT_FDCWD, path, times, link_flags(links)));
}

int os_fs_futime(uv_file file, double accessed, double modified) {
  struct timespec times[2];
  if (!convert_time(accessed, &times[0]) || !convert_time(modified, &times[1]))
    return UV_EINVAL;
  RETURN_UNINTERRUPTED(futimens(file, times));
}
