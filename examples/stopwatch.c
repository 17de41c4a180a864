/* A full-screen stopwatch, drawn with ANSI escapes. It takes keys as they are pressed, follows the
 * size of the window, and leaves the terminal as it found it. */

#include "example.h"

#include <signal.h>

#define ENTER_SCREEN "\033[?1049h\033[?25l" /* The alternate screen, with no cursor. */
#define LEAVE_SCREEN "\033[?25h\033[?1049l"
#define CLEAR "\033[2J"
#define MOVE_TO "\033[%d;%dH"
#define GREEN "\033[1;32m"
#define YELLOW "\033[1;33m"
#define PLAIN "\033[0m"

enum {
  TICK_MS = 100,
  CTRL_C = 3
};

static uv_tty_t keyboard;
static uv_tty_t screen;
static uv_timer_t ticker; /* Active while the watch runs. */
static uint64_t elapsed;
static uint64_t counted_until;
static bool drawing;
static bool dirty;

static void draw(void);

static void on_drawn(uv_write_t *request, int status) {
  (void)request;
  drawing = false;
  if (status < 0)
    uv_stop(screen.loop);
  else if (dirty)
    draw();
}

static void write_to_screen(uv_write_t *request, char *text, uv_write_cb cb) {
  uv_buf_t buffer = uv_buf_init(text, (unsigned)strlen(text));
  MUST(uv_write(request, (uv_stream_t *)&screen, &buffer, 1, cb));
}

static int centred(int width, size_t length) {
  return width > (int)length ? (width - (int)length) / 2 + 1 : 1;
}

/* One frame is in flight at a time, so a slow terminal skips frames and no writes accumulate. */
static void draw(void) {
  static const char help[] = "space: start/stop   r: reset   q: quit";
  static uv_write_t request;
  static char frame[256];
  dirty = drawing;
  if (drawing)
    return;
  int width;
  int height;
  if (uv_tty_get_winsize(&screen, &width, &height) < 0 || width == 0)
    width = 80, height = 24;
  char time[32];
  unsigned tenths = (unsigned)(elapsed / 100);
  snprintf(time, sizeof time, "%02u:%02u.%u", tenths / 600, tenths / 10 % 60, tenths % 10);
  snprintf(frame, sizeof frame, CLEAR MOVE_TO "%s%s" PLAIN MOVE_TO "%s", height / 2,
           centred(width, strlen(time)), uv_is_active((uv_handle_t *)&ticker) ? GREEN : YELLOW,
           time, height, centred(width, strlen(help)), help);
  drawing = true;
  write_to_screen(&request, frame, on_drawn);
}

static void count_time(void) {
  uint64_t now = uv_now(ticker.loop);
  if (uv_is_active((uv_handle_t *)&ticker))
    elapsed += now - counted_until;
  counted_until = now;
}

static void on_tick(uv_timer_t *timer) {
  (void)timer;
  count_time();
  draw();
}

static void press(char key) {
  count_time();
  if (key == 'q' || key == CTRL_C) /* In raw mode Ctrl-C is a key like any other. */
    uv_stop(keyboard.loop);
  else if (key == 'r')
    elapsed = 0;
  else if (key == ' ' && uv_is_active((uv_handle_t *)&ticker))
    uv_timer_stop(&ticker);
  else if (key == ' ')
    uv_timer_start(&ticker, on_tick, TICK_MS, TICK_MS);
  draw();
}

static void on_keys(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  if (size < 0)
    uv_stop(stream->loop);
  for (ssize_t i = 0; i < size; i++)
    press(buffer->base[i]);
}

static void on_signal(uv_signal_t *handle, int number) {
  if (number == SIGWINCH)
    draw();
  else
    uv_stop(handle->loop);
}

static void close_input(uv_handle_t *handle, void *unused) {
  (void)unused;
  if (handle != (uv_handle_t *)&screen)
    uv_close(handle, NULL);
}

static void reset_mode(void) {
  uv_tty_reset_mode();
}

int main(void) {
  static const int numbers[] = {SIGWINCH, SIGINT, SIGTERM};
  static uv_signal_t signals[3];
  static uv_write_t enter;
  static uv_write_t leave;
  uv_loop_t *loop = uv_default_loop();
  if (uv_guess_handle(0) != UV_TTY || uv_guess_handle(1) != UV_TTY)
    return usage("stopwatch   (in a terminal)");
  for (int i = 0; i < 3; i++) {
    MUST(uv_signal_init(loop, &signals[i]));
    MUST(uv_signal_start(&signals[i], on_signal, numbers[i]));
  }
  MUST(uv_timer_init(loop, &ticker));
  MUST(uv_tty_init(loop, &keyboard, 0, 1));
  MUST(uv_tty_init(loop, &screen, 1, 0));
  atexit(reset_mode);
  MUST(uv_tty_set_mode(&keyboard, UV_TTY_MODE_RAW));
  MUST(uv_read_start((uv_stream_t *)&keyboard, lend_buffer, on_keys));
  write_to_screen(&enter, ENTER_SCREEN, NULL);
  draw();
  uv_run(loop, UV_RUN_DEFAULT);

  /* With everything else closed, the loop runs just until the last write has gone. */
  uv_walk(loop, close_input, NULL);
  dirty = false;
  write_to_screen(&leave, LEAVE_SCREEN, NULL);
  uv_run(loop, UV_RUN_DEFAULT);
  return 0;
}
