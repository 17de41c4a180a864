/* The stream contract, over the console. The other end of each pair is a stream of the test's own,
 * which types at it or reads its screen. */
#define ON_CONNECTION(name)
#define ON_BYTES(name)
#define ON_TEXT(name) STREAM_CASE(keyboard, name) STREAM_CASE(screen, name)

#include <xuv.h>

#include "console_win.h"

static void open_keyboard(uv_loop_t *loop);
static void open_screen(uv_loop_t *loop);

#include "stream_contract.h"

static struct test_console console;
static uv_tty_t tty;
static xuv_stream_t person;

static ssize_t type(xuv_stream_t *stream, const uv_buf_t *buffers, unsigned count) {
  (void)stream, (void)count;
  for (ULONG i = 0; i < buffers->len; i++) {
    DWORD written;
    INPUT_RECORD key = {KEY_EVENT, {.KeyEvent = {TRUE, 1, 0, 0, {(WCHAR)buffers->base[i]}, 0}}};
    EXPECT(WriteConsoleInputW(console.input, &key, 1, &written));
  }
  return (ssize_t)buffers->len;
}

static ssize_t look(xuv_stream_t *stream, const uv_buf_t *buffer) {
  static SHORT seen;
  CONSOLE_SCREEN_BUFFER_INFO info;
  (void)stream;
  EXPECT(GetConsoleScreenBufferInfo(console.screen, &info));
  DWORD size = (DWORD)(info.dwCursorPosition.X - seen);
  if (size == 0)
    return UV_EAGAIN;
  EXPECT(ReadConsoleOutputCharacterA(console.screen, buffer->base,
                                     size < buffer->len ? size : buffer->len, (COORD){seen, 0},
                                     &size));
  seen = (SHORT)(seen + size);
  return (ssize_t)size;
}

static void open_console(uv_loop_t *loop, HANDLE handle, const xuv_stream_ops_t *ops) {
  HANDLE self = GetCurrentProcess();
  EXPECT(DuplicateHandle(self, handle, self, &handle, 0, FALSE, DUPLICATE_SAME_ACCESS));
  EXPECT_OK(uv_tty_init(loop, &tty, uv_open_osfhandle(handle), 0));
  EXPECT_OK(xuv_stream_init(loop, &person, ops));
}

static void open_keyboard(uv_loop_t *loop) {
  static const xuv_stream_ops_t ops = {.write = type};
  console = enter_new_console();
  open_console(loop, console.input, &ops);
  EXPECT_OK(uv_tty_set_mode(&tty, UV_TTY_MODE_RAW));
  sender = STREAM_OF(&person);
  receiver = STREAM_OF(&tty);
}

static void open_screen(uv_loop_t *loop) {
  static const xuv_stream_ops_t ops = {.read = look};
  console = enter_new_console();
  open_console(loop, console.screen, &ops);
  sender = STREAM_OF(&tty);
  receiver = STREAM_OF(&person);
}
