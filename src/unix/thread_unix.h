/* What the Unixes' own thread files share. */
#ifndef XUV_UNIX_THREAD_UNIX_H
#define XUV_UNIX_THREAD_UNIX_H

#include <pthread.h>

#include "seam/thread.h"
#include "unix.h"

enum {
  HELPER_STACK_SIZE = 256 << 10 /* of a thread that only waits and copies */
};

/* The calling thread's, where each has its own. Elsewhere both give UV_ENOTSUP. */
int thread_get_niceness(int *niceness);
int thread_set_niceness(int niceness);

/* Spreads the five priorities over the range of the thread's scheduling policy. */
static inline int thread_set_policy_priority(pthread_t thread, int priority) {
  struct sched_param parameters;
  int policy;
  int error = pthread_getschedparam(thread, &policy, &parameters);
  if (error)
    return -error;
  int lowest = sched_get_priority_min(policy);
  int range = sched_get_priority_max(policy) - lowest;
  int steps = UV_THREAD_PRIORITY_HIGHEST - UV_THREAD_PRIORITY_LOWEST;
  int wanted = lowest + range * (priority - UV_THREAD_PRIORITY_LOWEST) / steps;
  if (parameters.sched_priority == wanted)
    return 0;
  parameters.sched_priority = wanted;
  return -pthread_setschedparam(thread, policy, &parameters);
}

static inline int thread_get_policy_priority(pthread_t thread, int *priority) {
  struct sched_param parameters;
  int policy;
  int error = pthread_getschedparam(thread, &policy, &parameters);
  if (!error)
    *priority = parameters.sched_priority;
  return -error;
}

#endif
