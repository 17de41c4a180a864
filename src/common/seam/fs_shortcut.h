/* Ways that an OS may have to finish a file request without a thread. All may do nothing.
 * A request is described in work/fs.h. */
#ifndef XUV_SEAM_FS_SHORTCUT_H
#define XUV_SEAM_FS_SHORTCUT_H

#include "base/base.h"

enum shortcut {
  SHORTCUT_NONE,  /* nothing has happened: the request is for the pool */
  SHORTCUT_BEGUN, /* the pool must do the rest, as fs_advance() left it, and may not cancel it */
  SHORTCUT_DONE,  /* it has succeeded, and its result is stored */
  SHORTCUT_TAKEN  /* the OS has it, and will call fs_complete() or fs_resume() on the loop */
};

/* Offers a request on its loop's thread, which must not block. The pool has no work waiting. */
enum shortcut fs_shortcut_try(uv_fs_t *req);

/* These bracket the time for which a request with a callback is with the pool or the OS. */
void fs_shortcut_enter(const uv_fs_t *req);
void fs_shortcut_leave(const uv_fs_t *req);

/* Calls `perform` on a thread that may block, and learns what it can for later offers. */
void fs_shortcut_watch(uv_fs_t *req, void (*perform)(uv_fs_t *req));

#endif
