/* The uv_fs_* calls. Each only stores its arguments in the request, and starts it. */
#include "work/fs.h"

/* One starter for each shape of arguments. */

static int on_path(uv_loop_t *loop, uv_fs_t *req, uv_fs_type type, const char *path, int flags,
                   int mode, uv_fs_cb cb) {
  int error = fs_prepare_path(loop, req, type, path, cb);
  if (error)
    return error;
  fs_call_of(req)->flags = flags;
  fs_call_of(req)->mode = mode;
  return fs_start(req);
}

static int on_paths(uv_loop_t *loop, uv_fs_t *req, uv_fs_type type, const char *path,
                    const char *new_path, int flags, uv_fs_cb cb) {
  int error = fs_prepare_paths(loop, req, type, path, new_path, cb);
  if (error)
    return error;
  fs_call_of(req)->flags = flags;
  return fs_start(req);
}

/* These take the outcome of preparing `req`, and pass on its error. */

static int on_file(int error, uv_fs_t *req, uv_file file) {
  if (error)
    return error;
  fs_call_of(req)->file = file;
  return fs_start(req);
}

static int with_owner(int error, uv_fs_t *req, uv_file file, uv_uid_t user, uv_gid_t group) {
  if (error)
    return error;
  fs_call_of(req)->owner.user = user;
  fs_call_of(req)->owner.group = group;
  return on_file(0, req, file);
}

static int with_times(int error, uv_fs_t *req, uv_file file, double accessed, double modified) {
  if (error)
    return error;
  fs_call_of(req)->times.accessed = accessed;
  fs_call_of(req)->times.modified = modified;
  return on_file(0, req, file);
}

static int with_range(int error, uv_fs_t *req, uv_file file, int64_t offset, size_t length) {
  if (error)
    return error;
  fs_call_of(req)->range.offset = offset;
  fs_call_of(req)->range.length = length;
  return on_file(0, req, file);
}

static int with_folder(int error, uv_fs_t *req, uv_dir_t *dir) {
  if (error || !dir)
    return error ? error : UV_EINVAL;
  req->ptr = dir;
  return fs_start(req);
}

int uv_fs_open(uv_loop_t *loop, uv_fs_t *req, const char *path, int flags, int mode, uv_fs_cb cb) {
  return on_path(loop, req, UV_FS_OPEN, path, flags, mode, cb);
}

int uv_fs_close(uv_loop_t *loop, uv_fs_t *req, uv_file file, uv_fs_cb cb) {
  return on_file(fs_prepare(loop, req, UV_FS_CLOSE, cb), req, file);
}

int uv_fs_read(uv_loop_t *loop, uv_fs_t *req, uv_file file, const uv_buf_t bufs[], unsigned nbufs,
               int64_t offset, uv_fs_cb cb) {
  int error = fs_prepare(loop, req, UV_FS_READ, cb);
  return error ? error : with_range(fs_keep_buffers(req, bufs, nbufs), req, file, offset, 0);
}

int uv_fs_write(uv_loop_t *loop, uv_fs_t *req, uv_file file, const uv_buf_t bufs[], unsigned nbufs,
                int64_t offset, uv_fs_cb cb) {
  int error = fs_prepare(loop, req, UV_FS_WRITE, cb);
  return error ? error : with_range(fs_keep_buffers(req, bufs, nbufs), req, file, offset, 0);
}

int uv_fs_sendfile(uv_loop_t *loop, uv_fs_t *req, uv_file out_fd, uv_file in_fd, int64_t in_offset,
                   size_t length, uv_fs_cb cb) {
  int error = fs_prepare(loop, req, UV_FS_SENDFILE, cb);
  if (!error)
    fs_call_of(req)->source = in_fd;
  return with_range(error, req, out_fd, in_offset, length);
}

int uv_fs_ftruncate(uv_loop_t *loop, uv_fs_t *req, uv_file file, int64_t offset, uv_fs_cb cb) {
  return with_range(fs_prepare(loop, req, UV_FS_FTRUNCATE, cb), req, file, offset, 0);
}

int uv_fs_fchmod(uv_loop_t *loop, uv_fs_t *req, uv_file file, int mode, uv_fs_cb cb) {
  int error = fs_prepare(loop, req, UV_FS_FCHMOD, cb);
  if (!error)
    fs_call_of(req)->mode = mode;
  return on_file(error, req, file);
}

int uv_fs_copyfile(uv_loop_t *loop, uv_fs_t *req, const char *path, const char *new_path, int flags,
                   uv_fs_cb cb) {
  const int known = UV_FS_COPYFILE_EXCL | UV_FS_COPYFILE_FICLONE | UV_FS_COPYFILE_FICLONE_FORCE;
  /* Without a path the request is refused, but still made fit for cleanup. */
  return on_paths(loop, req, UV_FS_COPYFILE, flags & ~known ? NULL : path, new_path, flags, cb);
}

int uv_fs_readdir(uv_loop_t *loop, uv_fs_t *req, uv_dir_t *dir, uv_fs_cb cb) {
  return with_folder(fs_prepare(loop, req, UV_FS_READDIR, cb), req,
                     dir && dir->dirents ? dir : NULL);
}

int uv_fs_closedir(uv_loop_t *loop, uv_fs_t *req, uv_dir_t *dir, uv_fs_cb cb) {
  return with_folder(fs_prepare(loop, req, UV_FS_CLOSEDIR, cb), req, dir);
}

int uv_fs_fsync(uv_loop_t *loop, uv_fs_t *req, uv_file file, uv_fs_cb cb) {
  return on_file(fs_prepare(loop, req, UV_FS_FSYNC, cb), req, file);
}

int uv_fs_fdatasync(uv_loop_t *loop, uv_fs_t *req, uv_file file, uv_fs_cb cb) {
  return on_file(fs_prepare(loop, req, UV_FS_FDATASYNC, cb), req, file);
}

int uv_fs_fstat(uv_loop_t *loop, uv_fs_t *req, uv_file file, uv_fs_cb cb) {
  return on_file(fs_prepare(loop, req, UV_FS_FSTAT, cb), req, file);
}

int uv_fs_stat(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_fs_cb cb) {
  return on_path(loop, req, UV_FS_STAT, path, 0, 0, cb);
}

int uv_fs_lstat(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_fs_cb cb) {
  return on_path(loop, req, UV_FS_LSTAT, path, 0, 0, cb);
}

int uv_fs_statfs(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_fs_cb cb) {
  return on_path(loop, req, UV_FS_STATFS, path, 0, 0, cb);
}

int uv_fs_unlink(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_fs_cb cb) {
  return on_path(loop, req, UV_FS_UNLINK, path, 0, 0, cb);
}

int uv_fs_rmdir(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_fs_cb cb) {
  return on_path(loop, req, UV_FS_RMDIR, path, 0, 0, cb);
}

int uv_fs_readlink(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_fs_cb cb) {
  return on_path(loop, req, UV_FS_READLINK, path, 0, 0, cb);
}

int uv_fs_realpath(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_fs_cb cb) {
  return on_path(loop, req, UV_FS_REALPATH, path, 0, 0, cb);
}

int uv_fs_opendir(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_fs_cb cb) {
  return on_path(loop, req, UV_FS_OPENDIR, path, 0, 0, cb);
}

int uv_fs_mkdtemp(uv_loop_t *loop, uv_fs_t *req, const char *tpl, uv_fs_cb cb) {
  return on_path(loop, req, UV_FS_MKDTEMP, tpl, 0, 0, cb);
}

int uv_fs_mkstemp(uv_loop_t *loop, uv_fs_t *req, const char *tpl, uv_fs_cb cb) {
  return on_path(loop, req, UV_FS_MKSTEMP, tpl, 0, 0, cb);
}

int uv_fs_scandir(uv_loop_t *loop, uv_fs_t *req, const char *path, int flags, uv_fs_cb cb) {
  return on_path(loop, req, UV_FS_SCANDIR, path, flags, 0, cb);
}

int uv_fs_access(uv_loop_t *loop, uv_fs_t *req, const char *path, int mode, uv_fs_cb cb) {
  return on_path(loop, req, UV_FS_ACCESS, path, 0, mode, cb);
}

int uv_fs_chmod(uv_loop_t *loop, uv_fs_t *req, const char *path, int mode, uv_fs_cb cb) {
  return on_path(loop, req, UV_FS_CHMOD, path, 0, mode, cb);
}

int uv_fs_mkdir(uv_loop_t *loop, uv_fs_t *req, const char *path, int mode, uv_fs_cb cb) {
  return on_path(loop, req, UV_FS_MKDIR, path, 0, mode, cb);
}

int uv_fs_rename(uv_loop_t *loop, uv_fs_t *req, const char *path, const char *new_path,
                 uv_fs_cb cb) {
  return on_paths(loop, req, UV_FS_RENAME, path, new_path, 0, cb);
}

int uv_fs_link(uv_loop_t *loop, uv_fs_t *req, const char *path, const char *new_path, uv_fs_cb cb) {
  return on_paths(loop, req, UV_FS_LINK, path, new_path, 0, cb);
}

int uv_fs_symlink(uv_loop_t *loop, uv_fs_t *req, const char *path, const char *new_path, int flags,
                  uv_fs_cb cb) {
  return on_paths(loop, req, UV_FS_SYMLINK, path, new_path, flags, cb);
}

int uv_fs_chown(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_uid_t uid, uv_gid_t gid,
                uv_fs_cb cb) {
  return with_owner(fs_prepare_path(loop, req, UV_FS_CHOWN, path, cb), req, -1, uid, gid);
}

int uv_fs_lchown(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_uid_t uid, uv_gid_t gid,
                 uv_fs_cb cb) {
  return with_owner(fs_prepare_path(loop, req, UV_FS_LCHOWN, path, cb), req, -1, uid, gid);
}

int uv_fs_fchown(uv_loop_t *loop, uv_fs_t *req, uv_file file, uv_uid_t uid, uv_gid_t gid,
                 uv_fs_cb cb) {
  return with_owner(fs_prepare(loop, req, UV_FS_FCHOWN, cb), req, file, uid, gid);
}

int uv_fs_utime(uv_loop_t *loop, uv_fs_t *req, const char *path, double atime, double mtime,
                uv_fs_cb cb) {
  return with_times(fs_prepare_path(loop, req, UV_FS_UTIME, path, cb), req, -1, atime, mtime);
}

int uv_fs_lutime(uv_loop_t *loop, uv_fs_t *req, const char *path, double atime, double mtime,
                 uv_fs_cb cb) {
  return with_times(fs_prepare_path(loop, req, UV_FS_LUTIME, path, cb), req, -1, atime, mtime);
}

int uv_fs_futime(uv_loop_t *loop, uv_fs_t *req, uv_file file, double atime, double mtime,
                 uv_fs_cb cb) {
  return with_times(fs_prepare(loop, req, UV_FS_FUTIME, cb), req, file, atime, mtime);
}
