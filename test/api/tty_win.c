/* The Windows console. */
#include "console_win.h"
#include "events.h"

#include <io.h>
#include <wchar.h>

#define LINE_EDITING (ENABLE_ECHO_INPUT | ENABLE_LINE_INPUT | ENABLE_PROCESSED_INPUT)

static struct test_console console;
static uv_tty_t tty;
static char got[65536];
static size_t got_size;
static size_t read_limit = sizeof got;

static uv_file descriptor_for(HANDLE handle) {
  HANDLE self = GetCurrentProcess();
  EXPECT(DuplicateHandle(self, handle, self, &handle, 0, FALSE, DUPLICATE_SAME_ACCESS));
  return uv_open_osfhandle(handle);
}

static void open_screen(uv_loop_t *loop) {
  console = enter_new_console();
  EXPECT_OK(uv_tty_init(loop, &tty, descriptor_for(console.screen), 0));
}

static void lend_rest(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  size_t room = sizeof got - 1 - got_size;
  (void)handle, (void)suggested;
  *buffer = uv_buf_init(got + got_size, (unsigned)(room < read_limit ? room : read_limit));
}

static void collect(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  (void)stream, (void)buffer;
  EXPECT_GE(size, 0);
  got_size += (size_t)size;
}

static void start_reading(void) {
  EXPECT_OK(uv_read_start(STREAM_OF(&tty), lend_rest, collect));
}

static void open_input(uv_loop_t *loop, uv_tty_mode_t mode) {
  console = enter_new_console();
  EXPECT_OK(uv_tty_init(loop, &tty, descriptor_for(console.input), 1));
  EXPECT_OK(uv_tty_set_mode(&tty, mode));
  start_reading();
}

static void await_input(const char *expected) {
  RUN_UNTIL(test_loop(), got_size >= strlen(expected));
  got[got_size] = '\0';
  got_size = 0;
  EXPECT_STR(got, expected);
}

static void send_key(KEY_EVENT_RECORD key) {
  DWORD count;
  INPUT_RECORD record = {.EventType = KEY_EVENT, .Event.KeyEvent = key};
  EXPECT(WriteConsoleInputW(console.input, &record, 1, &count));
}

static void press(WORD code, WCHAR unit, DWORD state) {
  send_key((KEY_EVENT_RECORD){TRUE, 1, code, 0, {unit}, state});
  send_key((KEY_EVENT_RECORD){FALSE, 1, code, 0, {unit}, state});
}

static void type(const WCHAR *text) {
  for (; *text; text++)
    press(*text == L'\r' ? VK_RETURN : *text == L'\b' ? VK_BACK : 0, *text, 0);
}

static DWORD mode_of(HANDLE handle) {
  DWORD mode;
  EXPECT(GetConsoleMode(handle, &mode));
  return mode;
}

static COORD cursor(void) {
  CONSOLE_SCREEN_BUFFER_INFO info;
  EXPECT(GetConsoleScreenBufferInfo(console.screen, &info));
  return info.dwCursorPosition;
}

static void show(const char *text) {
  uv_buf_t buffer = uv_buf_init((char *)text, (unsigned)strlen(text));
  EXPECT_EQ(uv_try_write(STREAM_OF(&tty), &buffer, 1), buffer.len);
}

static bool row_is(int row, const WCHAR *expected) {
  WCHAR text[64] = L"";
  DWORD length;
  EXPECT(ReadConsoleOutputCharacterW(console.screen, text, 63, (COORD){0, (SHORT)row}, &length));
  while (length > 0 && text[length - 1] == L' ')
    text[--length] = 0;
  return wcscmp(text, expected) == 0;
}

/* Opening */

TEST(each_kind_of_descriptor_is_recognised) {
  uv_file ends[2];
  console = enter_new_console();
  EXPECT_OK(uv_pipe(ends, 0, 0));
  EXPECT_EQ(uv_guess_handle(descriptor_for(console.input)), UV_TTY);
  EXPECT_EQ(uv_guess_handle(descriptor_for(console.screen)), UV_TTY);
  EXPECT_EQ(uv_guess_handle(ends[0]), UV_NAMED_PIPE);
  EXPECT_EQ(uv_guess_handle(_open(test_program(), _O_RDONLY)), UV_FILE);
  EXPECT_EQ(uv_guess_handle(_open("NUL", _O_RDONLY)), UV_FILE);
  EXPECT_EQ(uv_guess_handle(-1), UV_UNKNOWN_HANDLE);
  EXPECT_EQ(uv_guess_handle(999), UV_UNKNOWN_HANDLE);
}

TEST(only_a_console_can_be_opened) {
  EXPECT_ERROR(uv_tty_init(loop, &tty, _open("NUL", _O_RDWR), 0), UV_EBADF);
  EXPECT_ERROR(uv_tty_init(loop, &tty, -1, 0), UV_EBADF);
}

TEST(the_descriptor_decides_the_direction_and_is_closed_with_the_handle) {
  uv_tty_t input;
  open_screen(loop);
  uv_file file = descriptor_for(console.input);
  EXPECT_OK(uv_tty_init(loop, &input, file, 0));
  EXPECT(uv_is_readable(STREAM_OF(&input)) && !uv_is_writable(STREAM_OF(&input)));
  EXPECT(uv_is_writable(STREAM_OF(&tty)) && !uv_is_readable(STREAM_OF(&tty)));
  EXPECT_ERROR(uv_tty_set_mode(&tty, UV_TTY_MODE_RAW), UV_EINVAL);
  EXPECT_ERROR(uv_tty_set_mode(&input, UV_TTY_MODE_IO), UV_ENOTSUP);
  close_all(loop);
  EXPECT_EQ(uv_guess_handle(file), UV_UNKNOWN_HANDLE);
}

TEST(a_standard_descriptor_outlasts_the_handle) {
  console = enter_new_console();
  EXPECT_OK(_dup2(descriptor_for(console.input), 0));
  EXPECT_OK(uv_tty_init(loop, &tty, 0, 1));
  close_all(loop);
  EXPECT_EQ(uv_guess_handle(0), UV_TTY);
}

TEST(the_size_follows_the_screen) {
  CONSOLE_SCREEN_BUFFER_INFO info;
  int columns;
  int rows;
  open_screen(loop);
  int expected = resize_console(console);
  EXPECT(GetConsoleScreenBufferInfo(console.screen, &info));
  EXPECT_OK(uv_tty_get_winsize(&tty, &columns, &rows));
  EXPECT_EQ(columns, expected);
  EXPECT_EQ(rows, info.srWindow.Bottom - info.srWindow.Top + 1);
  close_all(loop);
}

/* Output */

TEST(a_write_is_shown_and_a_line_feed_starts_a_line) {
  uv_write_t request = {0};
  uv_buf_t parts[] = {uv_buf_init("one\ntw", 6), uv_buf_init("", 0), uv_buf_init("o\r\nthree", 8)};
  open_screen(loop);
  EXPECT_OK(uv_write(&request, STREAM_OF(&tty), parts, 3, note_write));
  AWAIT_NOTES(loop, "write:ok");
  EXPECT(row_is(0, L"one") && row_is(1, L"two") && row_is(2, L"three"));
  close_all(loop);
}

TEST(a_character_may_be_split_across_writes) {
  open_screen(loop);
  show("caf\xc3");
  show("\xa9 \xe2");
  show("\x82");
  show("\xac \xc3!");
  EXPECT(row_is(0, L"caf\x00e9 \x20ac \xfffd!"));
  close_all(loop);
}

TEST(a_long_write_is_shown_to_its_end) {
  static char text[20000];
  for (size_t i = 0; i + 8 < sizeof text; i += 2)
    memcpy(text + i, "-\rend", 6);
  open_screen(loop);
  show(text);
  EXPECT(row_is(0, L"end"));
  close_all(loop);
}

TEST(the_console_is_asked_to_interpret_escapes) {
  uv_tty_vtermstate_t state;
  open_screen(loop);
  EXPECT(mode_of(console.screen) & ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  EXPECT_OK(uv_tty_get_vterm_state(&state));
  EXPECT_EQ(state, UV_TTY_SUPPORTED);
  close_all(loop);
}

TEST(an_escape_moves_the_cursor) {
  SKIP_IF(under_wine(), "Wine accepts virtual-terminal mode, but shows escapes as text");
  open_screen(loop);
  show("\x1b[3;");
  show("5H");
  EXPECT(cursor().X == 4 && cursor().Y == 2);
  close_all(loop);
}

TEST(escapes_are_dropped_where_they_are_not_understood) {
  DIFFERS("console-no-emulation");
  uv_tty_vtermstate_t state;
  uv_tty_set_vterm_state(UV_TTY_UNSUPPORTED);
  open_screen(loop);
  EXPECT_OK(uv_tty_get_vterm_state(&state));
  EXPECT_EQ(state, UV_TTY_UNSUPPORTED);
  show("a\x1b[1;3");
  show("1mb\x1b]0;title\ac");
  EXPECT(row_is(0, L"abc"));
  close_all(loop);
}

/* Modes */

TEST(raw_mode_ends_with_normal_mode_a_reset_or_the_handle) {
  EXPECT_OK(uv_tty_reset_mode());
  open_input(loop, UV_TTY_MODE_NORMAL);
  DWORD found = mode_of(console.input);
  EXPECT_OK(uv_tty_set_mode(&tty, UV_TTY_MODE_RAW_VT));
  EXPECT(mode_of(console.input) & ENABLE_VIRTUAL_TERMINAL_INPUT);
  EXPECT_OK(uv_tty_set_mode(&tty, UV_TTY_MODE_RAW));
  EXPECT_EQ(mode_of(console.input) & (LINE_EDITING | ENABLE_VIRTUAL_TERMINAL_INPUT), 0);
  EXPECT_OK(uv_tty_set_mode(&tty, UV_TTY_MODE_NORMAL));
  EXPECT_EQ(mode_of(console.input), found);

  EXPECT_OK(uv_tty_set_mode(&tty, UV_TTY_MODE_RAW));
  EXPECT_OK(uv_tty_reset_mode());
  EXPECT_EQ(mode_of(console.input), found);

  EXPECT_OK(uv_tty_set_mode(&tty, UV_TTY_MODE_RAW_VT));
  close_all(loop);
  EXPECT_EQ(mode_of(console.input), found);
}

/* Raw input */

TEST(raw_keys_arrive_at_once_and_are_not_echoed) {
  open_input(loop, UV_TTY_MODE_RAW);
  type(L"a");
  await_input("a");
  type(L"\x00e9\xd83d\xde00\x03\r");
  await_input("\xc3\xa9\xf0\x9f\x98\x80\x03\r");
  EXPECT(row_is(0, L""));
  close_all(loop);
}

TEST(special_keys_become_escape_sequences) {
  DIFFERS("console-keys");
  static const struct {
    WORD code;
    WCHAR unit;
    DWORD state;
    const char *bytes;
  } keys[] = {
      {VK_UP, 0, ENHANCED_KEY, "\x1b[A"},
      {VK_LEFT, 0, ENHANCED_KEY | LEFT_CTRL_PRESSED, "\x1b[1;5D"},
      {VK_RIGHT, 0, ENHANCED_KEY | LEFT_ALT_PRESSED, "\x1b[1;3C"},
      {VK_HOME, 0, 0, "\x1b[H"},
      {VK_DELETE, 0, 0, "\x1b[3~"},
      {VK_F1, 0, 0, "\x1bOP"},
      {VK_F4, 0, SHIFT_PRESSED, "\x1b[1;2S"},
      {VK_F12, 0, SHIFT_PRESSED | RIGHT_CTRL_PRESSED | RIGHT_ALT_PRESSED, "\x1b[24;8~"},
      {VK_TAB, L'\t', SHIFT_PRESSED, "\x1b[Z"},
      {'X', L'x', LEFT_ALT_PRESSED, "\x1bx"},
      {'Q', L'@', LEFT_CTRL_PRESSED | RIGHT_ALT_PRESSED, "@"},
  };
  open_input(loop, UV_TTY_MODE_RAW);
  for (size_t i = 0; i < COUNT_OF(keys); i++) {
    press(VK_SHIFT, 0, 0);
    press(keys[i].code, keys[i].unit, keys[i].state);
    await_input(keys[i].bytes);
  }
  close_all(loop);
}

TEST(a_character_can_be_spelled_on_the_number_pad) {
  open_input(loop, UV_TTY_MODE_RAW);
  press(VK_END, 0, LEFT_ALT_PRESSED);
  press(VK_NUMPAD3, 0, LEFT_ALT_PRESSED);
  send_key((KEY_EVENT_RECORD){FALSE, 1, VK_MENU, 0, {0x00e9}, 0});
  await_input("\xc3\xa9");
  close_all(loop);
}

TEST(every_repeat_of_a_key_arrives_however_small_the_buffers) {
  static char expected[40002];
  memset(expected, 'r', 40000);
  expected[40000] = '.';
  read_limit = 7;
  open_input(loop, UV_TTY_MODE_RAW);
  send_key((KEY_EVENT_RECORD){TRUE, 40000, 'R', 0, {L'r'}, 0});
  type(L".");
  await_input(expected);
  close_all(loop);
}

TEST(keys_stay_with_the_console_while_reading_is_stopped) {
  DWORD waiting;
  open_input(loop, UV_TTY_MODE_RAW);
  type(L"a");
  EXPECT_OK(uv_read_stop(STREAM_OF(&tty)));
  settle(loop);
  EXPECT(GetNumberOfConsoleInputEvents(console.input, &waiting));
  EXPECT_GE(waiting, 2);
  start_reading();
  await_input("a");
  close_all(loop);
}

TEST(a_key_that_races_with_a_stop_is_read_once) {
  open_input(loop, UV_TTY_MODE_RAW);
  type(L"a");
  for (int round = 0; round < 6000; round++) {
    EXPECT_OK(uv_read_stop(STREAM_OF(&tty)));
    start_reading();
    for (int turn = 0; turn < round % 8; turn++) /* so that the stop meets each stage of the wait */
      SwitchToThread();
  }
  await_input("a");
  settle(loop);
  EXPECT_EQ(got_size, 0);
  close_all(loop);
}

static void note_signal(uv_signal_t *handle, int signum) {
  note_status(handle->data, "signal", signum);
}

TEST(a_resize_among_the_keys_is_sigwinch_without_delay) {
  uv_signal_t handle = {0};
  INPUT_RECORD record = {.EventType = WINDOW_BUFFER_SIZE_EVENT}; /* which Wine would not send */
  DWORD count;
  open_input(loop, UV_TTY_MODE_RAW);
  EXPECT_OK(uv_signal_init(loop, &handle));
  EXPECT_OK(uv_signal_start(&handle, note_signal, SIGWINCH));
  resize_console(console);
  EXPECT(WriteConsoleInputW(console.input, &record, 1, &count));
  type(L"a");
  await_input("a");
  settle(loop);
  EXPECT_NOTES("signal:28");
  close_all(loop);
}

/* Line input */

TEST(a_line_is_edited_echoed_and_delivered_whole) {
  open_input(loop, UV_TTY_MODE_NORMAL);
  type(L"cax\bf\x00e9");
  settle(loop);
  EXPECT_EQ(got_size, 0);
  type(L"\r");
  await_input("caf\xc3\xa9\r\n");
  EXPECT(row_is(0, L"caf\x00e9"));
  type(L"next\r");
  await_input("next\r\n");
  close_all(loop);
}

TEST(stopping_gives_the_console_back_without_a_trace) {
  WCHAR line[16] = L"";
  DWORD length;
  open_input(loop, UV_TTY_MODE_NORMAL);
  EXPECT_OK(uv_read_stop(STREAM_OF(&tty)));
  EXPECT(cursor().X == 0 && cursor().Y == 0);
  type(L"theirs\r");
  EXPECT(ReadConsoleW(console.input, line, 15, &length, NULL));
  EXPECT(wcscmp(line, L"theirs\r\n") == 0);
  start_reading();
  type(L"ours\r");
  await_input("ours\r\n");
  close_all(loop);
}

TEST(the_mode_can_change_in_the_middle_of_a_line) {
  DIFFERS("console-keeps-typing");
  open_input(loop, UV_TTY_MODE_NORMAL);
  type(L"half");
  EXPECT_OK(uv_tty_set_mode(&tty, UV_TTY_MODE_RAW));
  type(L"!");
  await_input("half!");
  EXPECT_OK(uv_tty_set_mode(&tty, UV_TTY_MODE_NORMAL));
  type(L"whole\r");
  await_input("whole\r\n");
  close_all(loop);
}

static void close_on_input(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  collect(stream, size, buffer);
  CLOSE(stream, NULL);
}

TEST(a_read_callback_may_close_the_handle) {
  open_input(loop, UV_TTY_MODE_NORMAL);
  EXPECT_OK(uv_read_stop(STREAM_OF(&tty)));
  EXPECT_OK(uv_read_start(STREAM_OF(&tty), lend_rest, close_on_input));
  type(L"one\rtwo\r");
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  await_input("one\r\n");
}
