/* What the parts of the console share. A uv_tty_t is either its input or one of its screens. */
#ifndef XUV_WIN_CONSOLE_CONSOLE_H
#define XUV_WIN_CONSOLE_CONSOLE_H

#include "console/screen_text.h"
#include "transport.h"

struct console {
  uv_stream_t stream;
  HANDLE handle; /* a copy of the transport's, where Neovim reads it */
  uv_file file;
  uv_tty_mode_t mode;
  DWORD found_mode;            /* the console's own, unless `mode` is normal */
  struct console_input *input; /* NULL for a screen */
  struct screen_text text;
};
OVERLAY(console, uv_tty_t)
SAME_FIELD(struct console, handle, uv_tty_t, handle);

/* Opens CONIN$ or CONOUT$, with all the access that changing a mode takes. */
static inline HANDLE console_open_device(const WCHAR *name) {
  return CreateFileW(name, GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL,
                     OPEN_EXISTING, 0, NULL);
}

/* The stream operations of the same names. A write blocks. */
void console_read_arm(uv_stream_t *stream);
void console_read_disarm(uv_stream_t *stream);
ssize_t console_read(uv_stream_t *stream, const uv_buf_t *buffer);
ssize_t console_write(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                      uv_stream_t *send_handle);

int console_input_open(uv_tty_t *tty, struct console_input **result);
HANDLE console_input_handle(const struct console_input *input);
void console_input_close(struct console_input *input);

/* These bracket a change of mode. */
void console_input_pause(struct console_input *input);
void console_input_resume(struct console_input *input);

/* Has a screen understand escape sequences, if it can. */
void console_output_open(HANDLE screen);

/* Starts or stops polling for resizes. Called under signals_lock(). */
int console_watch_size(bool wanted);

/* Announces SIGWINCH if the size has changed. Any thread may call it. */
void console_check_size(void);

#endif
