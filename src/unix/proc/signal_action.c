/* Catching Unix signals, and giving them back to whoever had them. */
#include "loop/loop.h"
#include "proc/reaper.h"
#include "seam/signals.h"
#include "seam/thread.h"
#include "unix.h"

#include <signal.h>

/* The action that ours replaced. */
static struct sigaction earlier[LAST_SIGNAL + 1];

static void on_signal(int signum) {
  int saved = errno;
  signal_announce(signum);
  errno = saved;
}

static int prepare_for_forks(void) {
  static bool prepared;
  int error = prepared ? 0 : os_at_fork(signals_lock, signals_unlock, signals_unlock_in_child);
  prepared = !error;
  return error;
}

/* SIGCHLD is not left ignored, for the kernel would discard the status of our children. */
static void remember(int signum, struct sigaction action) {
  if (signum == SIGCHLD && action.sa_handler == SIG_IGN)
    action.sa_handler = SIG_DFL;
  if (signum == SIGCHLD)
    action.sa_flags &= ~SA_NOCLDWAIT;
  earlier[signum] = action;
}

/* An action that other code has set over ours is the one to leave behind. */
int signal_set_action(int signum, enum signal_action action) {
  struct sigaction present;
  if (sigaction(signum, NULL, &present) != 0)
    return -errno;
  bool is_ours = present.sa_handler == on_signal;
  if (action == SIGNAL_RESTORE)
    return is_ours ? status_of(sigaction(signum, &earlier[signum], NULL)) : 0;
  if (!is_ours)
    remember(signum, present);

  struct sigaction setting = {.sa_flags = SA_RESTART};
  setting.sa_handler = on_signal;
  if (action == SIGNAL_CATCH_ONCE && earlier[signum].sa_handler == SIG_DFL)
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
  return simulated_loop(NULL) ? UV_ENOTSUP : status_of(kill(pid, signum));
}
