/* A process's descendants, which the kernel tracks for a reaper, and its terminal at its exit. */
#include <sys/types.h>

#include <sys/procctl.h>
#include <sys/wait.h>

#include "proc/keeper.h"
#include "proc/pty.h"
#include "unix.h"

bool descendants_adopt(void) {
  return procctl(P_PID, getpid(), PROC_REAP_ACQUIRE, NULL) == 0;
}

/* It fails if it has signalled none. */
int descendants_signal(pid_t group, int signum) {
  (void)group;
  struct procctl_reaper_kill request = {.rk_sig = signum};
  return procctl(P_PID, getpid(), PROC_REAP_KILL, &request) == 0;
}

/* A session's leader that ends discards the output of its terminal, if that is still open. */
bool pty_exit_discards_output(void) {
  return true;
}
