/* Copying a file, with its owner and permissions where they can be set. A failure removes only a
 * file that the copy made, and an older one is emptied as late as can be. */
#include "fs/file.h"

enum {
  SURPLUS_SIZE = 32 * 1024
};

struct end {
  int fd;
  uv_stat_t status;
};

/* What a source gives beyond its stated size: all of a FIFO, or of a file in /proc. */
struct surplus {
  ssize_t size; /* 0 at the end, or an error */
  char bytes[SURPLUS_SIZE];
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

static bool is_same_file(const uv_stat_t *one, const uv_stat_t *other) {
  return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

static uint64_t stated_size(const struct end *end) {
  return S_ISREG(end->status.st_mode) ? end->status.st_size : 0;
}

/* Only the owner may change a mode, and some file systems keep none. Giving a file away comes
 * first, because it clears the set-uid bit, as emptying the target may have. */
static int copy_metadata(const uv_stat_t *source, const struct end *target) {
  if (!S_ISREG(source->st_mode))
    return 0;
  const struct timespec times[] = {{source->st_atim.tv_sec, source->st_atim.tv_nsec},
                                   {source->st_mtim.tv_sec, source->st_mtim.tv_nsec}};
  (void)futimens(target->fd, times);
  if (target->status.st_uid != source->st_uid || target->status.st_gid != source->st_gid)
    (void)os_fs_fchown(target->fd, (uv_uid_t)source->st_uid, (uv_gid_t)source->st_gid);
  if (target->status.st_mode == source->st_mode && !(source->st_mode & (S_ISUID | S_ISGID)))
    return 0;
  int error = os_fs_fchmod(target->fd, (int)(source->st_mode & 07777));
  bool refused =
      error == UV_EPERM || error == UV_EACCES || error == UV_ENOTSUP || error == UV_ENOSYS;
  return refused ? 0 : error;
}

static void read_surplus(const struct end *source, int64_t offset, struct surplus *surplus) {
  uv_buf_t buffer = {.base = surplus->bytes, .len = sizeof surplus->bytes};
  do
    surplus->size = os_fs_read(source->fd, &buffer, 1, stated_size(source) > 0 ? offset : -1);
  while (surplus->size == UV_EINTR);
}

static int write_surplus(int target, struct surplus *surplus) {
  for (ssize_t done = 0, written; done < surplus->size; done += written) {
    uv_buf_t rest = {.base = surplus->bytes + done, .len = (size_t)(surplus->size - done)};
    written = os_fs_write(target, &rest, 1, -1);
    if (written <= 0)
      return written < 0 ? (int)written : UV_EIO;
  }
  return 0;
}

/* A source that states no size has had its first block read. */
static int copy_bytes(const struct end *source, int target, struct surplus *surplus) {
  uint64_t done = 0;
  while (done < stated_size(source)) {
    size_t wanted = (size_t)SMALLER(stated_size(source) - done, SSIZE_MAX);
    ssize_t moved = file_send_range(target, source->fd, (int64_t)done, wanted);
    if (moved <= 0)
      return (int)moved;
    done += (uint64_t)moved;
  }
  if (done > 0)
    read_surplus(source, (int64_t)done, surplus);
  while (surplus->size > 0) {
    int error = write_surplus(target, surplus);
    if (error)
      return error;
    done += (uint64_t)surplus->size;
    read_surplus(source, (int64_t)done, surplus);
  }
  return (int)surplus->size;
}

static int fill(const struct end *source, const struct end *target, const char *path, int flags,
                struct surplus *surplus) {
  bool must_clone = flags & UV_FS_COPYFILE_FICLONE_FORCE;
  if (must_clone && stated_size(target) > 0) {
    int error = file_clone(source->fd, target->fd, path);
    return error ? error : copy_metadata(&source->status, target);
  }
  int error = stated_size(target) > 0 ? os_fs_ftruncate(target->fd, 0) : 0;
  if (!error && S_ISREG(target->status.st_mode))
    error = copy_metadata(&source->status, target);
  if (error)
    return error;
  if (must_clone || (flags & UV_FS_COPYFILE_FICLONE && stated_size(source) > 0)) {
    error = file_clone(source->fd, target->fd, path);
    if (!error || must_clone)
      return error;
  }
  return copy_bytes(source, target->fd, surplus);
}

/* Another file may have taken the name meanwhile. */
static void remove_made(const struct end *target, const char *path) {
  uv_stat_t named;
  if (os_fs_stat(path, LINKS_KEEP, &named) == 0 && is_same_file(&named, &target->status))
    (void)os_fs_unlink(path);
}

/* The target is opened without O_TRUNC, since it may turn out to be the source. */
static int copy_to(const struct end *source, const char *path, int flags, struct surplus *surplus) {
  struct end target;
  int error = open_end(&target, path, O_WRONLY | O_CREAT | O_EXCL, source->status.st_mode);
  bool is_new = !error;
  if (error == UV_EEXIST && !(flags & UV_FS_COPYFILE_EXCL))
    error = open_end(&target, path, O_WRONLY | O_CREAT | O_NOCTTY, source->status.st_mode);
  if (error)
    return error;
  if (is_same_file(&target.status, &source->status))
    return os_fs_close(target.fd);

  error = fill(source, &target, path, flags, surplus);
  int late_error = os_fs_close(target.fd);
  if (!error)
    error = late_error;
  if (error && is_new)
    remove_made(&target, path);
  return error;
}

/* Finds a source that cannot be read, or that may never end, before the target is touched. Of the
 * character devices that leaves /dev/null. */
static int check_source(const struct end *source, struct surplus *surplus) {
  bool is_device = S_ISCHR(source->status.st_mode);
  if (S_ISDIR(source->status.st_mode))
    return UV_EISDIR;
  if (is_device && isatty(source->fd))
    return UV_EINVAL;
  surplus->size = 0;
  if (stated_size(source) == 0)
    read_surplus(source, 0, surplus);
  return is_device && surplus->size != 0 ? UV_EINVAL : (int)SMALLER(surplus->size, 0);
}

int os_fs_copyfile(const char *source_path, const char *target_path, int flags) {
  struct end source;
  struct surplus surplus;
  int error = open_end(&source, source_path, O_RDONLY | O_NOCTTY, 0);
  if (error)
    return error;
  error = check_source(&source, &surplus);
  if (!error)
    error = copy_to(&source, target_path, flags, &surplus);
  descriptor_close(source.fd);
  return error;
}
