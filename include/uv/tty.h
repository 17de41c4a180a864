/* Terminals and the Windows console. */
#ifndef UV_TTY_H
#define UV_TTY_H

#include "stream.h"

#ifdef __cplusplus
extern "C" {
#endif

/** A terminal. It is a stream. */
struct uv_tty_s {
  UV_HANDLE_FIELDS
  UV_STREAM_FIELDS
  UV__TTY_TAIL
};

/** How a terminal treats input. */
typedef enum {
  UV_TTY_MODE_NORMAL, /**< As it was found: usually whole lines, echoed. */
  UV_TTY_MODE_RAW,    /**< Key by key, with no echo and no signals. */
  UV_TTY_MODE_IO,     /**< Binary-safe both ways. Unix only. */
  UV_TTY_MODE_RAW_VT  /**< Raw, and on Windows the console itself encodes keys as escapes. */
} uv_tty_mode_t;

/** Whether the Windows console understands escape sequences itself. */
typedef enum {
  UV_TTY_SUPPORTED,
  UV_TTY_UNSUPPORTED
} uv_tty_vtermstate_t;

/** Prepares a stream on the terminal `fd`, reopening it if possible so that other processes do
 *  not see it turn non-blocking. `readable` is ignored.
 *  @return 0, UV_EINVAL for a file (on Windows, UV_EBADF for all but a console), or another
 *  error. */
UV_EXTERN int uv_tty_init(uv_loop_t *loop, uv_tty_t *tty, uv_file fd, int readable);

/** Changes the terminal's mode, without waiting for its output to drain.
 *  @return 0 or an error. */
UV_EXTERN int uv_tty_set_mode(uv_tty_t *tty, uv_tty_mode_t mode);

/** Restores the mode found before the first change; call it on exit. Async-signal-safe on Unix.
 *  @return 0, UV_EBUSY during uv_tty_set_mode(), or the system's error. */
UV_EXTERN int uv_tty_reset_mode(void);

/** Gives the size in columns and rows.
 *  @return 0 or an error. */
UV_EXTERN int uv_tty_get_winsize(uv_tty_t *tty, int *width, int *height);

/** Overrides what was detected about the Windows console. Does nothing on Unix. */
UV_EXTERN void uv_tty_set_vterm_state(uv_tty_vtermstate_t state);

/** Gives the state of the Windows console.
 *  @return 0, or UV_ENOTSUP on Unix. */
UV_EXTERN int uv_tty_get_vterm_state(uv_tty_vtermstate_t *state);

/** What a descriptor is: UV_TTY, UV_NAMED_PIPE, UV_TCP, UV_UDP, UV_FILE or UV_UNKNOWN_HANDLE. */
UV_EXTERN uv_handle_type uv_guess_handle(uv_file file);

#ifdef __cplusplus
extern "C++" {
/** Accepts the mode as a plain int, as C does. */
inline int uv_tty_set_mode(uv_tty_t *tty, int mode) {
  return uv_tty_set_mode(tty, static_cast<uv_tty_mode_t>(mode));
}
}
#endif

#ifdef __cplusplus
}
#endif

#endif
