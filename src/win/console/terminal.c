/* Opening the console, its input modes, and restoring it. */
#include "seam/terminal.h"
#include "console/console.h"
#include "fs/file.h"

#define LINE_EDITING (ENABLE_ECHO_INPUT | ENABLE_LINE_INPUT | ENABLE_PROCESSED_INPUT)
#define NEVER_CHANGED (-1)

/* What uv_tty_reset_mode() goes back to. */
static atomic_llong original_mode = NEVER_CHANGED;

uv_handle_type uv_guess_handle(uv_file file) {
  HANDLE handle;
  DWORD mode;
  if (file_handle(file, &handle) != 0)
    return UV_UNKNOWN_HANDLE;
  switch (GetFileType(handle)) {
  case FILE_TYPE_CHAR: return GetConsoleMode(handle, &mode) ? UV_TTY : UV_FILE;
  case FILE_TYPE_PIPE: return UV_NAMED_PIPE;
  case FILE_TYPE_DISK: return UV_FILE;
  default: return UV_UNKNOWN_HANDLE;
  }
}

int terminal_open(uv_tty_t *tty, uv_file file) {
  struct console *console = console_of(tty);
  HANDLE handle;
  if (uv_guess_handle(file) != UV_TTY)
    return UV_EBADF;
  int error = file_duplicate(uv_get_osfhandle(file), false, &handle);
  if (error)
    return error;
  console->file = file;
  console->mode = UV_TTY_MODE_NORMAL;
  console->input = NULL;
  console->text = (struct screen_text){0};

  DWORD waiting;
  if (GetNumberOfConsoleInputEvents(handle, &waiting)) {
    error = console_input_open(tty, &console->input);
    if (error)
      return file_finish(handle, error);
  } else if (win_last_error() == UV_ENOMEM) {
    return file_finish(handle, UV_ENOMEM);
  } else {
    console_output_open(handle);
  }
  console->handle = transport_of(tty)->handle = handle;
  return console->input ? UV_READABLE : UV_WRITABLE;
}

static int apply(HANDLE input, DWORD found, uv_tty_mode_t mode) {
  DWORD plain = found & ~(DWORD)ENABLE_VIRTUAL_TERMINAL_INPUT;
  DWORD raw = (plain & ~(DWORD)(LINE_EDITING | ENABLE_MOUSE_INPUT)) | ENABLE_WINDOW_INPUT;
  /* If the console will not encode keys, we do. */
  if (mode == UV_TTY_MODE_RAW_VT && SetConsoleMode(input, raw | ENABLE_VIRTUAL_TERMINAL_INPUT))
    return 0;
  return file_outcome(
      SetConsoleMode(input, mode == UV_TTY_MODE_NORMAL ? plain | LINE_EDITING : raw));
}

int terminal_set_mode(uv_tty_t *tty, uv_tty_mode_t mode) {
  struct console *console = console_of(tty);
  if (!console->input)
    return UV_EINVAL;
  if (mode == UV_TTY_MODE_IO)
    return UV_ENOTSUP;
  if (mode == console->mode)
    return 0;
  HANDLE input = console_input_handle(console->input);
  if (console->mode == UV_TTY_MODE_NORMAL && !GetConsoleMode(input, &console->found_mode))
    return win_last_error();
  long long never = NEVER_CHANGED;
  atomic_compare_exchange_strong(&original_mode, &never, console->found_mode);

  console_input_pause(console->input);
  int error = apply(input, console->found_mode, mode);
  if (!error)
    console->mode = mode;
  console_input_resume(console->input);
  return error;
}

int uv_tty_reset_mode(void) {
  long long mode = original_mode;
  if (mode == NEVER_CHANGED)
    return 0;
  HANDLE input = console_open_device(L"CONIN$");
  if (input == INVALID_HANDLE_VALUE)
    return win_last_error();
  return file_finish(input, file_outcome(SetConsoleMode(input, (DWORD)mode)));
}

void terminal_close(uv_tty_t *tty) {
  struct console *console = console_of(tty);
  if (console->mode != UV_TTY_MODE_NORMAL)
    SetConsoleMode(console_input_handle(console->input), console->found_mode);
}

static void close_stream(uv_stream_t *stream) {
  struct console *console = console_of((uv_tty_t *)stream);
  if (console->input)
    console_input_close(console->input);
  console->input = NULL;
  CloseHandle(transport_of(stream)->handle);
  console->handle = INVALID_HANDLE_VALUE;
  (void)os_fs_close(console->file);
  transport_closed(stream);
}

static int shut_down(uv_stream_t *stream) {
  (void)stream;
  return SHUTDOWN_NOT_SENT;
}

void console_init(uv_stream_t *stream) {
  static const struct stream_operations operations = {
      .arm = console_read_arm,
      .disarm = console_read_disarm,
      .read = console_read,
      .write = console_write,
      .try_write = console_write,
      .shutdown = shut_down,
      .close = close_stream,
      .descriptor = transport_descriptor,
  };
  stream_of(stream)->operations = &operations;
}
