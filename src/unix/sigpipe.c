/* Blocks SIGPIPE, and consumes the one that a call raised meanwhile. */
#include "sigpipe.h"

#include <pthread.h>
#include <signal.h>

static sigset_t only_sigpipe(void) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGPIPE);
  return set;
}

static bool is_pending(void) {
  sigset_t pending;
  return sigpending(&pending) == 0 && sigismember(&pending, SIGPIPE);
}

void sigpipe_hold(struct sigpipe_guard *guard) {
  sigset_t set = only_sigpipe();
  sigset_t before;
  pthread_sigmask(SIG_BLOCK, &set, &before);
  guard->was_blocked = sigismember(&before, SIGPIPE);
  guard->was_pending = guard->was_blocked && is_pending();
}

void sigpipe_release(const struct sigpipe_guard *guard, bool failed) {
  sigset_t set = only_sigpipe();
  int number;
  if (failed && !guard->was_pending && is_pending())
    sigwait(&set, &number);
  if (!guard->was_blocked)
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}
