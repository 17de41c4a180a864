/* Keeps the poller's signal blocked around a wait, where the system has no call that does both. */
#ifndef XUV_UNIX_POLLER_MASK_H
#define XUV_UNIX_POLLER_MASK_H

#include <pthread.h>
#include <signal.h>

#include "seam/poller.h"

static inline void mask_begin(const struct poller *poller, sigset_t *before) {
  if (!poller->blocked_signal)
    return;
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, poller->blocked_signal);
  pthread_sigmask(SIG_BLOCK, &blocked, before);
}

static inline void mask_end(const struct poller *poller, const sigset_t *before) {
  if (poller->blocked_signal)
    pthread_sigmask(SIG_SETMASK, before, NULL);
}

#endif
