/* Watching files: by the system's notifications, or by comparing their status at intervals. */
#ifndef UV_WATCH_H
#define UV_WATCH_H

#include "fs_types.h"
#include "handle.h"

#ifdef __cplusplus
extern "C" {
#endif

/** What happened to a watched file. Both can be set. */
enum uv_fs_event {
  UV_RENAME = 1, /**< It appeared, vanished or moved. */
  UV_CHANGE = 2  /**< Its contents or attributes changed. */
};

/** Flags for uv_fs_event_start(). */
enum uv_fs_event_flags {
  UV_FS_EVENT_WATCH_ENTRY = 1, /**< Accepted and ignored. */
  UV_FS_EVENT_STAT = 2,        /**< Accepted and ignored. */
  UV_FS_EVENT_RECURSIVE = 4    /**< Watch subdirectories too, on Linux, macOS and Windows. */
};

/** Reports a set of uv_fs_event, or an error in `status`. `filename` is relative to a watched
 *  directory and lasts only for the call. NULL means that events were lost: look at everything
 *  again. A process that hosts Python gets "" for that, since uvloop cannot take NULL. */
typedef void (*uv_fs_event_cb)(uv_fs_event_t *handle, const char *filename, int events, int status);

/** The status has changed from `prev` to `curr`, which last only for the call. An error is
 *  reported once, until the outcome changes; the handle stays active. */
typedef void (*uv_fs_poll_cb)(uv_fs_poll_t *handle, int status, const uv_stat_t *prev,
                              const uv_stat_t *curr);

/** Watches a file or a directory through the system's notifications. */
struct uv_fs_event_s {
  UV_HANDLE_FIELDS
  char *path; /**< Private: see uv_fs_event_getpath(). */
  UV__FS_EVENT_TAIL
};

/** Watches a path by polling, which works on any file system and for a file not yet there. */
struct uv_fs_poll_s {
  UV_HANDLE_FIELDS
  void *reserved_words[1];
};

/** Prepares a stopped handle.
 *  @return 0. */
UV_EXTERN int uv_fs_event_init(uv_loop_t *loop, uv_fs_event_t *handle);

/** Watches `path`, which is copied, under uv_fs_event_flags. On the BSDs and illumos a directory
 *  reports its own name rather than the entry's. A recursive watch on Linux follows no links and
 *  skips directories that it may not read. It scans a large tree after this returns, and reports
 *  what changes meanwhile; a directory that then cannot be watched comes to `cb` with the error.
 *  Start it again if `path` itself is moved.
 *  @return 0, UV_EINVAL if already active, or an error such as UV_ENOENT, or UV_ENOSPC at the
 *  system's limit of watches. */
UV_EXTERN int uv_fs_event_start(uv_fs_event_t *handle, uv_fs_event_cb cb, const char *path,
                                unsigned int flags);

/** Stops watching; no callback follows.
 *  @return 0. */
UV_EXTERN int uv_fs_event_stop(uv_fs_event_t *handle);

/** Copies out the watched path.
 *  @return 0, UV_ENOBUFS with the room needed in `*size`, or UV_EINVAL if the handle is not
 *  active. */
UV_EXTERN int uv_fs_event_getpath(uv_fs_event_t *handle, char *buffer, size_t *size);

/** Prepares a stopped handle.
 *  @return 0. */
UV_EXTERN int uv_fs_poll_init(uv_loop_t *loop, uv_fs_poll_t *handle);

/** Checks `path`, which is copied, every `interval` ms. An active handle is left as it is.
 *  @return 0, UV_EINVAL for a NULL argument or a closing handle, or UV_ENOMEM. */
UV_EXTERN int uv_fs_poll_start(uv_fs_poll_t *handle, uv_fs_poll_cb poll_cb, const char *path,
                               unsigned int interval);

/** Stops polling; no callback follows.
 *  @return 0. */
UV_EXTERN int uv_fs_poll_stop(uv_fs_poll_t *handle);

/** Like uv_fs_event_getpath(), for a polling handle. */
UV_EXTERN int uv_fs_poll_getpath(uv_fs_poll_t *handle, char *buffer, size_t *size);

#ifdef __cplusplus
}
#endif

#endif
