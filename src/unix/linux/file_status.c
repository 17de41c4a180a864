/* A file's status from statx(), which alone has the time of birth. */
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#include "linux/statx.h"

int statx_query(int fd, const char *path, int flags, struct extended_status *found) {
  unsigned mask = STATUS_STANDARD | STATUS_MOUNT | STATUS_UNIQUE_MOUNT;
  if (!path) {
    path = "";
    flags |= AT_EMPTY_PATH;
  }
  RETURN_UNINTERRUPTED((int)syscall(SYS_statx, fd, path, flags, mask, found));
}

bool statx_is_storage(int fd) {
  struct extended_status file;
  return fd >= 0 && statx_query(fd, NULL, STATUS_FROM_CACHE, &file) == 0 &&
         (S_ISREG(file.mode) || S_ISBLK(file.mode));
}

static uv_timespec_t convert_time(struct extended_time time) {
  return (uv_timespec_t){(long)time.seconds, (long)time.nanoseconds};
}

void statx_convert(const struct extended_status *found, uv_stat_t *status) {
  *status = (uv_stat_t){
      .st_dev = makedev(found->device_major, found->device_minor),
      .st_mode = found->mode,
      .st_nlink = found->links,
      .st_uid = found->user,
      .st_gid = found->group,
      .st_rdev = makedev(found->special_major, found->special_minor),
      .st_ino = found->inode,
      .st_size = found->size,
      .st_blksize = found->block_size,
      .st_blocks = found->blocks,
      .st_atim = convert_time(found->accessed),
      .st_mtim = convert_time(found->modified),
      .st_ctim = convert_time(found->changed),
      .st_birthtim = convert_time(found->born),
  };
}

/* Sandboxes and some network file systems refuse statx(), each with an error of its own. */
static bool is_refusal(int result) {
  return result > 0 || result == UV_ENOSYS || result == UV_EPERM || result == UV_EINVAL ||
         result == UV_ENOTSUP;
}

int file_status_extended(int fd, const char *path, enum links links, uv_stat_t *status) {
  struct extended_status found;
  int result = statx_query(fd, path, links == LINKS_KEEP ? AT_SYMLINK_NOFOLLOW : 0, &found);
  if (result == 0)
    statx_convert(&found, status);
  return is_refusal(result) ? UV_ENOSYS : result;
}
