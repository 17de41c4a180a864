/* Writing to a console's screen, which interprets escape sequences itself. */
#include "console/console.h"

enum {
  UNITS_PER_WRITE = 4096,
  UNDECIDED = -1
};

static atomic_int vterm_state = UNDECIDED;

void uv_tty_set_vterm_state(uv_tty_vtermstate_t state) {
  vterm_state = (int)state;
}

int uv_tty_get_vterm_state(uv_tty_vtermstate_t *state) {
  *state = vterm_state == UV_TTY_SUPPORTED ? UV_TTY_SUPPORTED : UV_TTY_UNSUPPORTED;
  return 0;
}

/* Only a console that is set to its legacy mode refuses. */
void console_output_open(HANDLE screen) {
  DWORD mode;
  bool understands =
      GetConsoleMode(screen, &mode) &&
      SetConsoleMode(screen, mode | ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  int undecided = UNDECIDED;
  atomic_compare_exchange_strong(&vterm_state, &undecided,
                                 understands ? UV_TTY_SUPPORTED : UV_TTY_UNSUPPORTED);
}

static int show(HANDLE screen, const WCHAR *units, size_t count) {
  for (DWORD written; count > 0; units += written, count -= written) {
    if (!WriteConsoleW(screen, units, (DWORD)count, &written, NULL))
      return GetLastError() == ERROR_BROKEN_PIPE ? UV_EPIPE : win_last_error();
    if (written == 0)
      return UV_EIO;
  }
  return 0;
}

ssize_t console_write(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                      uv_stream_t *send_handle) {
  if (send_handle)
    return UV_EAGAIN;
  struct screen_text *text = &console_of((uv_tty_t *)stream)->text;
  HANDLE screen = transport_of(stream)->handle;
  WCHAR units[UNITS_PER_WRITE + SCREEN_UNITS_PER_BYTE];
  size_t ready = 0;
  text->drops_escapes = vterm_state != UV_TTY_SUPPORTED;
  for (const uv_buf_t *buffer = buffers; buffer < buffers + count; buffer++) {
    for (size_t i = 0; i < buffer->len; i++) {
      ready += screen_text_convert(text, (uint8_t)buffer->base[i], units + ready);
      if (ready < UNITS_PER_WRITE)
        continue;
      int error = show(screen, units, ready);
      if (error)
        return error;
      ready = 0;
    }
  }
  int error = show(screen, units, ready);
  return error ? error : (ssize_t)buffers_size(buffers, count);
}
