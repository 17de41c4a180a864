/* Threads that the library starts for its own waiting. */
#ifndef XUV_UNIX_HELPER_THREAD_H
#define XUV_UNIX_HELPER_THREAD_H

#include <pthread.h>
#include <signal.h>

#include "seam/thread.h"

/* The thread has a small stack, and takes none of the program's signals. */
static inline int helper_thread_start(uv_thread_t *thread, uv_thread_cb entry, void *argument) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  int error = thread_start(thread, 256 << 10, entry, argument);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return error;
}

#endif
