/* Turns a file request into its call to the OS. */
#include <limits.h>

#include "base/memory.h"
#include "seam/os_fs.h"
#include "work/fs.h"

enum {
  MOST_AT_ONCE = INT_MAX - 4095 /* as Linux has it: whole pages, for UV_FS_O_DIRECT */
};

static int with_status(uv_fs_t *req, int error) {
  if (!error)
    req->ptr = &req->statbuf;
  return error;
}

static int describe_volume(uv_fs_t *req) {
  uv_statfs_t *volume = memory_allocate(sizeof *volume);
  int error = volume ? os_fs_statfs(req->path, volume) : UV_ENOMEM;
  if (error)
    memory_free(volume);
  else
    req->ptr = volume;
  return error;
}

static int resolve(uv_fs_t *req, int (*resolver)(const char *path, char **text)) {
  char *text = NULL;
  int error = resolver(req->path, &text);
  req->ptr = text;
  return error;
}

static int make_temporary(char *pattern, int (*make)(char *pattern)) {
  size_t length = strlen(pattern);
  if (length < PATTERN_MARKS || strspn(pattern + length - PATTERN_MARKS, "X") != PATTERN_MARKS)
    return UV_EINVAL;
  return make(pattern);
}

static int make_temporary_file(char *pattern) {
  int result = make_temporary(pattern, os_fs_mkstemp);
  if (result < 0)
    pattern[0] = '\0'; /* so that nobody removes a file that another has made */
  return result;
}

/* The most bytes that a request can report: without a callback, the count is also returned as an
 * int. Several systems refuse a read of more. */
static size_t count_limit(const uv_fs_t *req) {
  return req->cb && req->fs_type != UV_FS_READ ? SIZE_MAX / 2 : MOST_AT_ONCE;
}

typedef ssize_t (*mover)(uv_file file, const uv_buf_t *buffers, unsigned count, int64_t offset);

static ssize_t move_at_most(const struct fs_call *call, mover move, size_t room) {
  unsigned whole = 0;
  while (whole < call->count && call->buffers[whole].len <= room)
    room -= call->buffers[whole++].len;
  if (whole == call->count)
    return move(call->file, call->buffers, whole, call->range.offset);

  uv_buf_t *fewer = memory_resize(NULL, whole + 1, sizeof *fewer);
  if (!fewer)
    return UV_ENOMEM;
  memcpy(fewer, call->buffers, (whole + 1) * sizeof *fewer);
  fewer[whole].len = (unsigned)SMALLER(room, UINT_MAX);
  ssize_t moved = move(call->file, fewer, whole + 1, call->range.offset);
  memory_free(fewer);
  return moved;
}

/* What a shortcut has already moved counts, whatever becomes of the rest. */
static ssize_t transfer(const uv_fs_t *req, mover move) {
  const struct fs_call *call = fs_call_of(req);
  ssize_t moved = move_at_most(call, move, count_limit(req) - call->range.length);
  return call->range.length > 0 ? (ssize_t)call->range.length + LARGER(moved, 0) : moved;
}

static ssize_t perform(uv_fs_t *req) {
  const struct fs_call *call = fs_call_of(req);
  const char *path = req->path;
  uv_file file = call->file;
  uv_fs_type type = req->fs_type;
  bool of_link = type == UV_FS_LSTAT || type == UV_FS_LCHOWN || type == UV_FS_LUTIME;
  enum links links = of_link ? LINKS_KEEP : LINKS_FOLLOW;

  switch (type) {
  case UV_FS_OPEN: return os_fs_open(path, call->flags, call->mode);
  case UV_FS_CLOSE: return os_fs_close(file);
  case UV_FS_READ: return transfer(req, os_fs_read);
  case UV_FS_WRITE: return transfer(req, os_fs_write);
  case UV_FS_SENDFILE:
    return os_fs_sendfile(file, call->source, call->range.offset,
                          SMALLER(call->range.length, count_limit(req)));
  case UV_FS_FTRUNCATE: return os_fs_ftruncate(file, call->range.offset);
  case UV_FS_FSYNC: return os_fs_fsync(file);
  case UV_FS_FDATASYNC: return os_fs_fdatasync(file);
  case UV_FS_COPYFILE: return os_fs_copyfile(path, call->new_path, call->flags);
  case UV_FS_STAT:
  case UV_FS_LSTAT: return with_status(req, os_fs_stat(path, links, &req->statbuf));
  case UV_FS_FSTAT: return with_status(req, os_fs_fstat(file, &req->statbuf));
  case UV_FS_STATFS: return describe_volume(req);
  case UV_FS_ACCESS: return os_fs_access(path, call->mode);
  case UV_FS_CHMOD: return os_fs_chmod(path, call->mode);
  case UV_FS_FCHMOD: return os_fs_fchmod(file, call->mode);
  case UV_FS_CHOWN:
  case UV_FS_LCHOWN: return os_fs_chown(path, links, call->owner.user, call->owner.group);
  case UV_FS_FCHOWN: return os_fs_fchown(file, call->owner.user, call->owner.group);
  case UV_FS_UTIME:
  case UV_FS_LUTIME: return os_fs_utime(path, links, call->times.accessed, call->times.modified);
  case UV_FS_FUTIME: return os_fs_futime(file, call->times.accessed, call->times.modified);
  case UV_FS_UNLINK: return os_fs_unlink(path);
  case UV_FS_RENAME: return os_fs_rename(path, call->new_path);
  case UV_FS_LINK: return os_fs_link(path, call->new_path);
  case UV_FS_SYMLINK: return os_fs_symlink(path, call->new_path, call->flags);
  case UV_FS_READLINK: return resolve(req, os_fs_readlink);
  case UV_FS_REALPATH: return resolve(req, os_fs_realpath);
  case UV_FS_MKDIR: return os_fs_mkdir(path, call->mode);
  case UV_FS_RMDIR: return os_fs_rmdir(path);
  case UV_FS_MKDTEMP: return make_temporary(call->copy, os_fs_mkdtemp);
  case UV_FS_MKSTEMP: return make_temporary_file(call->copy);
  case UV_FS_SCANDIR: return fs_listing_scan(req);
  case UV_FS_OPENDIR: return fs_listing_open(req);
  case UV_FS_READDIR: return fs_listing_read(req->ptr);
  case UV_FS_CLOSEDIR: return fs_listing_close(req);
  default: return UV_EINVAL;
  }
}

void fs_perform(uv_fs_t *req) {
  req->result = perform(req);
  fs_call_of(req)->system_error = os_fs_system_error(req->result);
}
