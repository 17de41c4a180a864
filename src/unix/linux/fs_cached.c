/* Reads, stats, opens and closes from the kernel's caches. A failure is never reported: the pool
 * tries again, so errors are always those of the ordinary calls. */
#include "linux/fs_cached.h"

#include <sys/syscall.h>

#include "base/atomic.h"
#include "linux/fs_mounts.h"
#include "work/fs.h"

#ifndef SYS_openat2
#  define SYS_openat2 437
#endif

enum {
  READ_LIMIT = 256 * 1024, /* some tens of microseconds of copying */
  READ_NOWAIT = 8,         /* RWF_NOWAIT */
  LOOKUP_CACHED = 0x20     /* RESOLVE_CACHED, from Linux 5.12 */
};

static enum shortcut done(uv_fs_t *req, ssize_t result) {
  req->result = result;
  return SHORTCUT_DONE;
}

static ssize_t read_without_waiting(const struct fs_call *call) {
  int64_t offset = LARGER(call->range.offset, -1);
  return syscall(SYS_preadv2, call->file, call->buffers, call->count, (long)offset,
                 (long)(offset >> 32), READ_NOWAIT);
}

/* A short read of a stream is final. Of a file, it is the end either of the file or of what
 * is cached, and reading on tells which. FUSE and NFS refuse the flag; O_DIRECT ignores it. */
enum shortcut cached_read(uv_fs_t *req) {
  struct fs_call *call = fs_call_of(req);
  if (buffers_size(call->buffers, call->count) > READ_LIMIT)
    return SHORTCUT_NONE;
  int flags = fcntl(call->file, F_GETFL);
  if (flags < 0 || (flags & O_DIRECT))
    return SHORTCUT_NONE;

  ssize_t size = read_without_waiting(call);
  if (size < 0)
    return SHORTCUT_NONE;
  if (size == 0 || !fs_advance(req, (size_t)size) ||
      (call->range.offset < 0 && !statx_is_storage(call->file)))
    return done(req, size);
  do
    size = read_without_waiting(call);
  while (size > 0 && fs_advance(req, (size_t)size));
  return size < 0 ? SHORTCUT_BEGUN : done(req, (ssize_t)call->range.length);
}

static int open_from_cache(const char *path, int flags) {
  const struct {
    uint64_t flags, mode, resolve;
  } how = {(unsigned)flags | O_CLOEXEC, 0, LOOKUP_CACHED};
  return (int)syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how);
}

/* An O_PATH descriptor opens nothing: no FIFO, device or listener is told of it, and closing it
 * releases no lock. */
static int locate(const char *path, bool follow) {
  static atomic_bool unavailable;
  if (atomic_load_relaxed(&unavailable))
    return -1;
  int fd = open_from_cache(path, follow ? O_PATH : O_PATH | O_NOFOLLOW);
  if (fd < 0 && (errno == ENOSYS || errno == EPERM || errno == EINVAL))
    atomic_store_relaxed(&unavailable, true);
  return fd;
}

/* Until its mount is known, a status may be stale: it was taken without asking any server. */
static enum trust examine(uv_fs_t *req, int fd, struct extended_status *file) {
  if (statx_query(fd, NULL, STATUS_FROM_CACHE, file) != 0)
    return TRUST_NONE;
  enum trust trust = mount_trust(file);
  if (trust == TRUST_UNKNOWN)
    fs_call_of(req)->hints |= HINT_CLASSIFY;
  return trust;
}

static enum trust examine_path(uv_fs_t *req, bool follow, struct extended_status *file) {
  int fd = locate(req->path, follow);
  if (fd < 0)
    return TRUST_NONE;
  enum trust trust = examine(req, fd, file);
  descriptor_close(fd);
  return trust;
}

static enum shortcut report_status(uv_fs_t *req, enum trust trust,
                                   const struct extended_status *file) {
  if (trust < TRUST_STATUS)
    return SHORTCUT_NONE;
  statx_convert(file, &req->statbuf);
  req->ptr = &req->statbuf;
  return done(req, 0);
}

enum shortcut cached_stat(uv_fs_t *req) {
  struct extended_status file;
  return report_status(req, examine_path(req, req->fs_type == UV_FS_STAT, &file), &file);
}

enum shortcut cached_fstat(uv_fs_t *req) {
  struct extended_status file;
  int fd = fs_call_of(req)->file;
  return report_status(req, examine(req, fd, &file), &file);
}

void cached_classify_path(const uv_fs_t *req) {
  int fd = locate(req->path, req->fs_type == UV_FS_STAT);
  if (fd >= 0) {
    mount_classify(fd, false);
    descriptor_close(fd);
  }
}

/* Opening one of the others reads its key or its hash tree. */
static bool is_plain_file(const struct extended_status *file) {
  return S_ISREG(file->mode) && !(file->attributes & (STATUS_IS_ENCRYPTED | STATUS_IS_VERIFIED));
}

/* O_NONBLOCK keeps the open from waiting for the holder of a lease, or for the writer of a FIFO
 * that has taken the file's name in the meantime. */
enum shortcut cached_open(uv_fs_t *req) {
  const int harmless = O_CLOEXEC | O_LARGEFILE | O_NOATIME | O_NOCTTY | O_NOFOLLOW | O_NONBLOCK;
  struct fs_call *call = fs_call_of(req);
  struct extended_status file;
  if ((call->flags & ~harmless) != O_RDONLY)
    return SHORTCUT_NONE;
  enum trust trust = examine_path(req, !(call->flags & O_NOFOLLOW), &file);
  if (trust < TRUST_CLOSE || !is_plain_file(&file))
    return SHORTCUT_NONE;
  if (trust < TRUST_OPEN) {
    call->hints |= HINT_CLASSIFY;
    return SHORTCUT_NONE;
  }
  int fd = open_from_cache(req->path, call->flags | O_LARGEFILE | O_NOCTTY | O_NONBLOCK);
  if (fd < 0)
    return SHORTCUT_NONE;
  /* Were this refused, closing would release the process's locks; and a file ignores the flag. */
  if (!(call->flags & O_NONBLOCK))
    (void)fcntl(fd, F_SETFL, call->flags);
  return done(req, fd);
}

/* A writer's close may flush, and the last close of a file without a name frees its blocks. */
enum shortcut cached_close(uv_fs_t *req) {
  struct extended_status file;
  int fd = fs_call_of(req)->file;
  int flags = fcntl(fd, F_GETFL);
  if (flags < 0 || (flags & O_ACCMODE) != O_RDONLY || examine(req, fd, &file) < TRUST_CLOSE ||
      !S_ISREG(file.mode) || file.links == 0)
    return SHORTCUT_NONE;
  return done(req, descriptor_close(fd));
}
