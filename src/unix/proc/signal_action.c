/* Catching Unix signals. */
#include "proc/reaper.h"
#include "seam/signals.h"
#include "unix.h"

#include <pthread.h>
#include <signal.h>

static void on_signal(int signum) {
  int saved = errno;
  signal_announce(signum);
  errno = saved;
}

static int prepare_for_forks(void) {
  static bool prepared;
  int error = prepared ? 0 : pthread_atfork(signals_lock, signals_unlock, signals_unlock_in_child);
  prepared = !error;
  return -error;
}

int signal_set_action(int signum, enum signal_action action) {
  struct sigaction setting = {.sa_flags = action == SIGNAL_DEFAULT ? 0 : SA_RESTART};
  setting.sa_handler = action == SIGNAL_DEFAULT ? SIG_DFL : on_signal;
  if (action == SIGNAL_CATCH_ONCE)
    setting.sa_flags |= (int)SA_RESETHAND;
  /* No other handler may run inside ours and never return: closing a handle waits for it. */
  sigfillset(&setting.sa_mask);
  int error = prepare_for_forks();
  return error ? error : status_of(sigaction(signum, &setting, NULL));
}

/* Neovim's callback for SIGCHLD reaps every child there is, so take ours first. */
void signal_before_callback(struct loop *loop, int signum) {
  if (signum == SIGCHLD)
    reaper_collect(loop);
}

int uv_kill(int pid, int signum) {
  return status_of(kill(pid, signum));
}
