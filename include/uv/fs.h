/* File operations. Given a callback, each returns 0 or an error at once, copies its paths, and
 * calls back from the loop with the outcome in `req->result`. Given NULL, each blocks and
 * returns that outcome. Either way, end with uv_fs_req_cleanup(). Paths are UTF-8 on Windows. */
#ifndef UV_FS_H
#define UV_FS_H

#include "fs_types.h"

#ifdef __cplusplus
extern "C" {
#endif

#define UV_FS_COPYFILE_EXCL 0x0001          /**< Fail with UV_EEXIST rather than overwrite. */
#define UV_FS_COPYFILE_FICLONE 0x0002       /**< Share the blocks if possible. */
#define UV_FS_COPYFILE_FICLONE_FORCE 0x0004 /**< Share the blocks or fail. */

#define UV_FS_SYMLINK_DIR 0x0001      /**< Windows: the target is a directory. */
#define UV_FS_SYMLINK_JUNCTION 0x0002 /**< Windows: make a junction. */

#define UV_FS_UTIME_NOW (INFINITY) /**< Set this time to the present. */
#define UV_FS_UTIME_OMIT (NAN)     /**< Leave this time as it is. */

/** Opens a file with UV_FS_O_* `flags`; `mode` applies if it is created. The result is a
 *  descriptor, in binary mode, that children do not inherit. */
UV_EXTERN int uv_fs_open(uv_loop_t *loop, uv_fs_t *req, const char *path, int flags, int mode,
                         uv_fs_cb cb);

/** Closes a descriptor. */
UV_EXTERN int uv_fs_close(uv_loop_t *loop, uv_fs_t *req, uv_file file, uv_fs_cb cb);

/** Reads into `bufs` at `offset`, or at the file's position if that is -1. The array is copied;
 *  the bytes must last until `cb`. The result is the count, 0 at the end. */
UV_EXTERN int uv_fs_read(uv_loop_t *loop, uv_fs_t *req, uv_file file, const uv_buf_t bufs[],
                         unsigned int nbufs, int64_t offset, uv_fs_cb cb);

/** Writes `bufs`, with arguments as for uv_fs_read(). The result is the count.
 *  Without a callback it stops short of 2 GiB, as any read does, so that the count fits. */
UV_EXTERN int uv_fs_write(uv_loop_t *loop, uv_fs_t *req, uv_file file, const uv_buf_t bufs[],
                          unsigned int nbufs, int64_t offset, uv_fs_cb cb);

/** Copies up to `length` bytes from `in_offset` in `in_fd` to `out_fd`. The result is the count,
 *  limited as for uv_fs_write(). */
UV_EXTERN int uv_fs_sendfile(uv_loop_t *loop, uv_fs_t *req, uv_file out_fd, uv_file in_fd,
                             int64_t in_offset, size_t length, uv_fs_cb cb);

/** Cuts or extends a file to `offset` bytes. */
UV_EXTERN int uv_fs_ftruncate(uv_loop_t *loop, uv_fs_t *req, uv_file file, int64_t offset,
                              uv_fs_cb cb);

/** Flushes a file's data and status to storage. */
UV_EXTERN int uv_fs_fsync(uv_loop_t *loop, uv_fs_t *req, uv_file file, uv_fs_cb cb);

/** Flushes a file's data, and only the status needed to read it back. */
UV_EXTERN int uv_fs_fdatasync(uv_loop_t *loop, uv_fs_t *req, uv_file file, uv_fs_cb cb);

/** Puts a file's status in `req->statbuf`, following symbolic links. */
UV_EXTERN int uv_fs_stat(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_fs_cb cb);

/** Like uv_fs_stat(), but describes a symbolic link itself. */
UV_EXTERN int uv_fs_lstat(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_fs_cb cb);

/** Like uv_fs_stat(), for an open file. */
UV_EXTERN int uv_fs_fstat(uv_loop_t *loop, uv_fs_t *req, uv_file file, uv_fs_cb cb);

/** Describes the file system that holds `path`, as a uv_statfs_t at `req->ptr`. */
UV_EXTERN int uv_fs_statfs(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_fs_cb cb);

/** Tests for F_OK, or for any of R_OK, W_OK and X_OK. */
UV_EXTERN int uv_fs_access(uv_loop_t *loop, uv_fs_t *req, const char *path, int mode, uv_fs_cb cb);

/** Sets a file's permissions. Windows has only the owner's write bit. */
UV_EXTERN int uv_fs_chmod(uv_loop_t *loop, uv_fs_t *req, const char *path, int mode, uv_fs_cb cb);

/** Like uv_fs_chmod(), for an open file. */
UV_EXTERN int uv_fs_fchmod(uv_loop_t *loop, uv_fs_t *req, uv_file file, int mode, uv_fs_cb cb);

/** Sets a file's owner and group; -1 leaves one as it is. Does nothing on Windows. */
UV_EXTERN int uv_fs_chown(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_uid_t uid,
                          uv_gid_t gid, uv_fs_cb cb);

/** Like uv_fs_chown(), but changes a symbolic link itself. */
UV_EXTERN int uv_fs_lchown(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_uid_t uid,
                           uv_gid_t gid, uv_fs_cb cb);

/** Like uv_fs_chown(), for an open file. */
UV_EXTERN int uv_fs_fchown(uv_loop_t *loop, uv_fs_t *req, uv_file file, uv_uid_t uid, uv_gid_t gid,
                           uv_fs_cb cb);

/** Sets the times of access and modification: seconds since 1970, or UV_FS_UTIME_*. */
UV_EXTERN int uv_fs_utime(uv_loop_t *loop, uv_fs_t *req, const char *path, double atime,
                          double mtime, uv_fs_cb cb);

/** Like uv_fs_utime(), but changes a symbolic link itself. */
UV_EXTERN int uv_fs_lutime(uv_loop_t *loop, uv_fs_t *req, const char *path, double atime,
                           double mtime, uv_fs_cb cb);

/** Like uv_fs_utime(), for an open file. */
UV_EXTERN int uv_fs_futime(uv_loop_t *loop, uv_fs_t *req, uv_file file, double atime, double mtime,
                           uv_fs_cb cb);

/** Removes a name that is not a directory. */
UV_EXTERN int uv_fs_unlink(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_fs_cb cb);

/** Moves `path` to `new_path`, replacing what is there. */
UV_EXTERN int uv_fs_rename(uv_loop_t *loop, uv_fs_t *req, const char *path, const char *new_path,
                           uv_fs_cb cb);

/** Copies a file to its end, under UV_FS_COPYFILE_* `flags`, and its permissions if the target's
 *  may be changed. A failure removes the target only if this call created it. */
UV_EXTERN int uv_fs_copyfile(uv_loop_t *loop, uv_fs_t *req, const char *path, const char *new_path,
                             int flags, uv_fs_cb cb);

/** Makes `new_path` a hard link to `path`. */
UV_EXTERN int uv_fs_link(uv_loop_t *loop, uv_fs_t *req, const char *path, const char *new_path,
                         uv_fs_cb cb);

/** Makes `new_path` a symbolic link to `path`, under UV_FS_SYMLINK_* `flags`. */
UV_EXTERN int uv_fs_symlink(uv_loop_t *loop, uv_fs_t *req, const char *path, const char *new_path,
                            int flags, uv_fs_cb cb);

/** Puts a symbolic link's target, as a string, at `req->ptr`. */
UV_EXTERN int uv_fs_readlink(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_fs_cb cb);

/** Puts the absolute path, with every link resolved, as a string at `req->ptr`. */
UV_EXTERN int uv_fs_realpath(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_fs_cb cb);

/** Makes a directory. Windows ignores `mode`. */
UV_EXTERN int uv_fs_mkdir(uv_loop_t *loop, uv_fs_t *req, const char *path, int mode, uv_fs_cb cb);

/** Removes an empty directory. */
UV_EXTERN int uv_fs_rmdir(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_fs_cb cb);

/** Makes a directory with a new name, from a template that ends in XXXXXX. `req->path` is the
 *  name. */
UV_EXTERN int uv_fs_mkdtemp(uv_loop_t *loop, uv_fs_t *req, const char *tpl, uv_fs_cb cb);

/** Like uv_fs_mkdtemp(), but makes and opens a file. The result is its descriptor. */
UV_EXTERN int uv_fs_mkstemp(uv_loop_t *loop, uv_fs_t *req, const char *tpl, uv_fs_cb cb);

/** Reads a whole directory, less "." and "..", for uv_fs_scandir_next(). The result is the
 *  count. `flags` is unused. */
UV_EXTERN int uv_fs_scandir(uv_loop_t *loop, uv_fs_t *req, const char *path, int flags,
                            uv_fs_cb cb);

/** Gives the next entry, whose name lasts until the next call or the cleanup.
 *  @return 0, UV_EOF after the last, or the request's error. */
UV_EXTERN int uv_fs_scandir_next(uv_fs_t *req, uv_dirent_t *ent);

/** Opens a directory, as a uv_dir_t at `req->ptr` that outlives the request. */
UV_EXTERN int uv_fs_opendir(uv_loop_t *loop, uv_fs_t *req, const char *path, uv_fs_cb cb);

/** Reads the next entries, less "." and "..", into `dir->dirents`. The result is the count, 0 at
 *  the end. Cleaning up the request frees the names; do so before closing the directory. */
UV_EXTERN int uv_fs_readdir(uv_loop_t *loop, uv_fs_t *req, uv_dir_t *dir, uv_fs_cb cb);

/** Closes and frees a directory from uv_fs_opendir(). */
UV_EXTERN int uv_fs_closedir(uv_loop_t *loop, uv_fs_t *req, uv_dir_t *dir, uv_fs_cb cb);

/** The system's handle under a descriptor, which still owns it. On Unix, `fd` itself. */
UV_EXTERN uv_os_fd_t uv_get_osfhandle(int fd);

/** A descriptor that takes ownership of a system handle. On Unix, `os_fd` itself. */
UV_EXTERN int uv_open_osfhandle(uv_os_fd_t os_fd);

#ifdef __cplusplus
}
#endif

#endif
