/* A thread's priority within its scheduling policy. */
#include "thread_unix.h"

int thread_set_priority(uv_thread_t thread, int priority) {
  return thread_set_policy_priority(thread, priority);
}

int thread_get_priority(uv_thread_t thread, int *priority) {
  return thread_get_policy_priority(thread, priority);
}

int thread_get_niceness(int *niceness) {
  *niceness = 0;
  return UV_ENOTSUP;
}

int thread_set_niceness(int niceness) {
  (void)niceness;
  return UV_ENOTSUP;
}
