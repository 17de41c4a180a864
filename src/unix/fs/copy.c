/* Copying a file, with its owner and permissions. */
#include "fs/file.h"

struct end {
  int fd;
  uv_stat_t status;
};

static int open_end(struct end *end, const char *path, int flags, uint64_t mode) {
  end->fd = os_fs_open(path, flags, (int)(mode & 07777));
  if (end->fd < 0)
    return end->fd;
  int error = os_fs_fstat(end->fd, &end->status);
  if (error)
    descriptor_close(end->fd);
  return error;
}

/* Only the permissions must carry over. Giving a file away takes privilege, and comes before them
 * because it clears the set-uid bit. */
static int copy_metadata(const uv_stat_t *source, const struct end *target) {
  const struct timespec times[] = {{source->st_atim.tv_sec, source->st_atim.tv_nsec},
                                   {source->st_mtim.tv_sec, source->st_mtim.tv_nsec}};
  (void)futimens(target->fd, times);
  (void)os_fs_fchown(target->fd, (uv_uid_t)source->st_uid, (uv_gid_t)source->st_gid);
  return os_fs_fchmod(target->fd, (int)(source->st_mode & 07777));
}

/* Such a mount may refuse every change of mode. */
static bool is_on_windows_share(const char *path) {
  uv_statfs_t volume;
  if (os_fs_statfs(path, &volume) != 0)
    return false;
  uint32_t type = (uint32_t)volume.f_type; /* Linux's numbers for SMB, SMB 2 and CIFS */
  return type == 0x517b || type == 0xfe534d42 || type == 0xff534d42;
}

static int copy_bytes(const struct end *source, int target) {
  for (uint64_t done = 0; done < source->status.st_size;) {
    size_t wanted = (size_t)SMALLER(source->status.st_size - done, SSIZE_MAX);
    ssize_t moved = os_fs_sendfile(target, source->fd, (int64_t)done, wanted);
    if (moved <= 0)
      return (int)moved;
    done += (uint64_t)moved;
  }
  return 0;
}

static int fill(const struct end *source, const struct end *target, const char *path, int flags) {
  if (S_ISREG(target->status.st_mode)) {
    int error = target->status.st_size > 0 ? os_fs_ftruncate(target->fd, 0) : 0;
    if (!error)
      error = copy_metadata(&source->status, target);
    if (error && !(error == UV_EPERM && is_on_windows_share(path)))
      return error;
  }
  if (flags & (UV_FS_COPYFILE_FICLONE | UV_FS_COPYFILE_FICLONE_FORCE)) {
    int error = file_clone(source->fd, target->fd, path);
    if (!error || (flags & UV_FS_COPYFILE_FICLONE_FORCE))
      return error;
  }
  return copy_bytes(source, target->fd);
}

/* The target is opened without O_TRUNC, since it may turn out to be the source. */
static int copy_to(const struct end *source, const char *path, int flags) {
  struct end target;
  int exclusive = flags & UV_FS_COPYFILE_EXCL ? O_EXCL : 0;
  int error = open_end(&target, path, O_WRONLY | O_CREAT | exclusive, source->status.st_mode);
  if (error)
    return error;
  if (target.status.st_dev == source->status.st_dev &&
      target.status.st_ino == source->status.st_ino)
    return os_fs_close(target.fd);

  error = fill(source, &target, path, flags);
  int late_error = os_fs_close(target.fd);
  if (!error)
    error = late_error;
  if (error && S_ISREG(target.status.st_mode))
    (void)os_fs_unlink(path);
  return error;
}

int os_fs_copyfile(const char *source_path, const char *target_path, int flags) {
  struct end source;
  int error = open_end(&source, source_path, O_RDONLY, 0);
  if (error)
    return error;
  error = S_ISDIR(source.status.st_mode) ? UV_EISDIR : copy_to(&source, target_path, flags);
  descriptor_close(source.fd);
  return error;
}
