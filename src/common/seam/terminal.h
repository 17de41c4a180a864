/* Terminals and the Windows console. Their bytes move through the transport.
 *
 * A terminal's own state lies in uv_tty_t behind the stream, and is all the OS's. The OS also
 * defines the public calls that take no handle: uv_tty_reset_mode(), uv_tty_get_vterm_state(),
 * uv_tty_set_vterm_state() and uv_guess_handle(). */
#ifndef XUV_SEAM_TERMINAL_H
#define XUV_SEAM_TERMINAL_H

#include "base/base.h"

/* Attaches `file` to a stream fresh from stream_init(), in normal mode. Returns which of
 * UV_READABLE and UV_WRITABLE it is. After an error nothing is left to undo. */
int terminal_open(uv_tty_t *tty, uv_file file);

/* `mode` is a known one, and may be the present one. */
int terminal_set_mode(uv_tty_t *tty, uv_tty_mode_t mode);

int terminal_size(uv_tty_t *tty, int *columns, int *rows);

/* Called just before the stream's `close` operation. */
void terminal_close(uv_tty_t *tty);

#endif
