/* Process trees, children on real pipes or a pseudo-terminal, and the exit of any process. */
#ifndef XUV_PROCESS_H
#define XUV_PROCESS_H

#include "../uv.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Added to UV_CREATE_PIPE and one direction, it gives the child a real pipe. On Unix the child
 *  otherwise gets a socket, which Linux cannot open as /dev/stdout. With both directions or none,
 *  or with a pipe for IPC, the spawn gives UV_EINVAL. */
#define XUV_REAL_PIPE ((uv_stdio_flags)0x08)

/** The pseudo-terminal to make for a child. Both pipes are initialised and not yet open. */
typedef struct xuv_pty_options_s {
  uv_pipe_t *input;  /**< What is written here is typed at the terminal. */
  uv_pipe_t *output; /**< Gives what the terminal shows, then UV_EOF. */
  int columns;       /**< From 1 to 32767. */
  int rows;          /**< Likewise. */
} xuv_pty_options_t;

/** Like uv_spawn(), with a new terminal that controls the child and is its descriptors 0 to 2.
 *  So `options` must leave those out or give them as UV_IGNORE. Closing the handle and both
 *  pipes hangs the terminal up. To end the child's input, type the key for it, such as Ctrl-D.
 *
 *  On Unix the terminal edits lines in UTF-8 unless the child's locale is another, and belongs to
 *  the child's user. An inherited environment loses COLUMNS, LINES and TERMCAP, and gets
 *  TERM=xterm if it has no TERM; one in `options` is passed as it is.
 *  On Windows the terminal ends with the child, even if the child's own children still use it.
 *  @return As uv_spawn(); UV_EINVAL for a bad size or slot, UV_EBUSY for a pipe in use, or
 *  UV_ENOTSUP before Windows 10 1809. */
UV_EXTERN int xuv_spawn_pty(uv_loop_t *loop, uv_process_t *handle,
                            const uv_process_options_t *options, const xuv_pty_options_t *pty);

/** Like xuv_spawn_pty() or, if `pty` is NULL, uv_spawn(). But the handle stands for the child and
 *  all its descendants, which are killed if this process ends in any way.
 *
 *  `exit_cb` tells of the child alone. Before and after that, uv_process_kill() signals all that
 *  are left, and gives UV_ESRCH once none is known to be. uv_close() kills them, and its callback
 *  follows their end. On Unix the child leads a new session, and its parent is a fork of this
 *  process. On macOS, NetBSD, OpenBSD and illumos the tree is only the child's process group.
 *  @return As those; UV_EINVAL for UV_PROCESS_DETACHED. */
UV_EXTERN int xuv_spawn_tree(uv_loop_t *loop, uv_process_t *handle,
                             const uv_process_options_t *options, const xuv_pty_options_t *pty);

/** Changes the size of the terminal that xuv_spawn_pty() made, and tells the child.
 *  @return 0, UV_EINVAL for a bad size, UV_ENOTTY if the child has no such terminal, or UV_ESRCH
 *  if it has ended. */
UV_EXTERN int xuv_pty_resize(uv_process_t *handle, int columns, int rows);

/** Prepares `handle` and calls `exit_cb` when the process `pid` ends, whoever started it. The
 *  handle must be closed even if this fails. Unix tells the status to the parent alone, and only
 *  until the child is reaped, which this never does; otherwise the status is UV_ECHILD.
 *  @return 0, UV_ESRCH if there is no such process, or UV_EINVAL if `pid` is not positive. */
UV_EXTERN int xuv_process_watch(uv_loop_t *loop, uv_process_t *handle, uv_pid_t pid,
                                uv_exit_cb exit_cb);

#ifdef __cplusplus
}
#endif

#endif
