/* Signals, made from the console's events. Any other number can be watched, but never arrives. */
#include "console/console.h"
#include "seam/signals.h"

/* Runs on a thread that the system makes for each event. FALSE leaves it to the next handler, and
 * in the end to the one that exits. */
static BOOL WINAPI on_console_event(DWORD event) {
  if (event == CTRL_C_EVENT)
    return signal_announce(SIGINT);
  if (event == CTRL_BREAK_EVENT)
    return signal_announce(SIGBREAK);
  /* To return is to end the process. Windows does that itself after a few seconds. */
  if (event == CTRL_CLOSE_EVENT && signal_announce(SIGHUP))
    Sleep(INFINITE);
  return FALSE;
}

/* The handler stays for good, since removing it could wait for one that is asleep. */
static int catch_console_events(void) {
  static bool installed;
  if (!installed)
    installed = SetConsoleCtrlHandler(on_console_event, TRUE);
  return installed ? 0 : win_last_error();
}

int signal_set_action(int signum, enum signal_action action) {
  if (signum >= NSIG)
    return UV_EINVAL;
  if (signum == SIGWINCH)
    return console_watch_size(action != SIGNAL_RESTORE);
  bool is_event = signum == SIGINT || signum == SIGBREAK || signum == SIGHUP;
  return is_event && action != SIGNAL_RESTORE ? catch_console_events() : 0;
}

void signal_before_callback(struct loop *loop, int signum) {
  (void)loop, (void)signum;
}
