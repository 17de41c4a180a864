/* Terminal handles: streams that also have a mode and a size. */
#include "io/descriptor.h"
#include "io/stream.h"
#include "seam/terminal.h"

static void close_tty(uv_handle_t *handle) {
  terminal_close((uv_tty_t *)handle);
  stream_close(handle);
}

int uv_tty_init(uv_loop_t *loop, uv_tty_t *tty, uv_file fd, int readable) {
  static const struct handle_kind kind = {UV_TTY, close_tty, stream_finish_close, stream_describe,
                                          descriptor_describe};
  (void)readable;
  if (loop_of(loop)->simulator)
    return UV_ENOTSUP;
  stream_init(loop, (uv_stream_t *)tty, &kind);
  transport_init((uv_stream_t *)tty);
  int directions = terminal_open(tty, fd);
  if (directions < 0) {
    handle_abandon(tty);
    return directions;
  }
  stream_open(tty, directions);
  return 0;
}

int uv_tty_set_mode(uv_tty_t *tty, uv_tty_mode_t mode) {
  if ((unsigned)mode > UV_TTY_MODE_RAW_VT)
    return UV_EINVAL;
  return terminal_set_mode(tty, mode);
}

int uv_tty_get_winsize(uv_tty_t *tty, int *width, int *height) {
  if (!width || !height)
    return UV_EINVAL;
  return handle_is_closing(tty) ? UV_EBADF : terminal_size(tty, width, height);
}
