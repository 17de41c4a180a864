/* For systems with no cheap way to see whether a thread is waiting. */
#include "thread_unix.h"

void thread_probe_self(struct thread_probe *probe) {
  probe->thread = pthread_self();
}

enum run_state thread_probe_state(const struct thread_probe *probe) {
  (void)probe;
  return RUN_STATE_UNKNOWN;
}
