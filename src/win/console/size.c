/* The size of the console, and SIGWINCH. Windows reports a resize only among the keys, to whoever
 * reads those raw, so a slow timer also looks while the signal is watched. */
#include "console/console.h"
#include "seam/signals.h"
#include "seam/terminal.h"

enum {
  PERIOD_MS = 250,
  LEEWAY_MS = 50
};

static SRWLOCK lock = SRWLOCK_INIT;
static COORD last_size;
static PTP_TIMER timer;

/* Lines wrap at the buffer's width, but its height includes all that has scrolled away. */
static int measure(HANDLE screen, COORD *size) {
  CONSOLE_SCREEN_BUFFER_INFO info;
  if (!GetConsoleScreenBufferInfo(screen, &info))
    return win_last_error();
  *size = (COORD){info.dwSize.X, (SHORT)(info.srWindow.Bottom - info.srWindow.Top + 1)};
  return 0;
}

/* Opened each time, since another screen may have become the active one. */
static int measure_active_screen(COORD *size) {
  HANDLE screen = console_open_device(L"CONOUT$");
  if (screen == INVALID_HANDLE_VALUE)
    return win_last_error();
  int error = measure(screen, size);
  CloseHandle(screen);
  return error;
}

int terminal_size(uv_tty_t *tty, int *columns, int *rows) {
  COORD size = {0};
  int error = console_of(tty)->input ? measure_active_screen(&size)
                                     : measure(transport_of(tty)->handle, &size);
  if (error)
    return error;
  *columns = size.X;
  *rows = size.Y;
  return 0;
}

/* Returns 1 if the size has changed, 0 if not, or an error. */
static int update_size(void) {
  AcquireSRWLockExclusive(&lock);
  COORD before = last_size;
  int error = measure_active_screen(&last_size);
  bool changed = last_size.X != before.X || last_size.Y != before.Y;
  ReleaseSRWLockExclusive(&lock);
  return error ? error : changed;
}

void console_check_size(void) {
  if (update_size() > 0)
    signal_announce(SIGWINCH);
}

static void CALLBACK on_tick(PTP_CALLBACK_INSTANCE instance, void *context, PTP_TIMER ticking) {
  (void)instance, (void)context, (void)ticking;
  console_check_size();
}

int console_watch_size(bool wanted) {
  if (timer && !wanted) {
    SetThreadpoolTimer(timer, NULL, 0, 0);
    WaitForThreadpoolTimerCallbacks(timer, TRUE);
    CloseThreadpoolTimer(timer);
    timer = NULL;
  }
  if (timer || !wanted || update_size() < 0) /* without a console there is nothing to watch */
    return 0;
  timer = CreateThreadpoolTimer(on_tick, NULL, NULL);
  if (!timer)
    return win_last_error();
  FILETIME at_once = {0};
  SetThreadpoolTimer(timer, &at_once, PERIOD_MS, LEEWAY_MS);
  return 0;
}
