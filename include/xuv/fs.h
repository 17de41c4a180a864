/* Advisory locks, and replacing a file's contents. These are file requests of type UV_FS_CUSTOM:
 * without a callback they block, the outcome is in `result`, and uv_fs_req_cleanup() follows. */
#ifndef XUV_FS_H
#define XUV_FS_H

#include "../uv.h"

#ifdef __cplusplus
extern "C" {
#endif

/** For xuv_fs_lock(): one of the first three, and XUV_LOCK_NOWAIT if wanted. */
enum {
  XUV_LOCK_SHARED = 1,    /**< Others may hold shared locks too. */
  XUV_LOCK_EXCLUSIVE = 2, /**< Nobody else may hold any. */
  XUV_LOCK_RELEASE = 4,   /**< Hold none. */
  XUV_LOCK_NOWAIT = 8     /**< Give UV_EAGAIN in place of waiting. */
};

/** Locks a whole file against others who lock it, in this process or any other. It hinders no read
 *  or write. The lock belongs to this opening of the file, and lasts until it is released or the
 *  last copy of `file` is closed. A lock that `file` already holds is given up first.
 *
 *  With a callback the wait holds no thread, and `file` must stay open until then. Until then too
 *  uv_cancel() succeeds, and `file` is left holding no lock.
 *  @return 0; UV_EINVAL for other flags, UV_EAGAIN, UV_ECANCELED or the system's error. */
UV_EXTERN int xuv_fs_lock(uv_loop_t *loop, uv_fs_t *req, uv_file file, int flags, uv_fs_cb cb);

/** A result of xuv_fs_replace(): the new contents are in place, but the device failed to flush
 *  their name, and the old file could not be put back. A crash may leave either, whole. */
enum {
  XUV_FS_NOT_FLUSHED = 1
};

/** Makes `bufs` the contents of the file at `path`. Readers find the old contents or the new, and
 *  so does a restart after a crash; once the result is 0 they find the new. After an error the old
 *  file is in place. The array is copied and may be empty, and its bytes must last until `cb`.
 *
 *  The file keeps its mode, and its owner and group as far as this process may give them. If there
 *  is none it is made with `mode`, less the umask. A symbolic link must lead to a file, and stays.
 *  @return 0 or XUV_FS_NOT_FLUSHED; UV_EISDIR for a folder, UV_EINVAL for anything else that is
 *  not a regular file, or the system's error. */
UV_EXTERN int xuv_fs_replace(uv_loop_t *loop, uv_fs_t *req, const char *path, const uv_buf_t bufs[],
                             unsigned int nbufs, int mode, uv_fs_cb cb);

#ifdef __cplusplus
}
#endif

#endif
