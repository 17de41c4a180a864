/* A thread's priority within its scheduling policy. */
#include "thread_unix.h"

int thread_set_priority(uv_thread_t thread, int priority) {
  return thread_set_policy_priority(thread, priority);
}

int thread_get_priority(uv_thread_t thread, int *priority) {
  return thread_get_policy_priority(thread, priority);
}
