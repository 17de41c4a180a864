/* Linux's usual policy has a single priority, but each thread has its own niceness. Only a thread
 * itself knows the id to ask for that by. */
#include <sys/resource.h>
#include <sys/syscall.h>

#include "thread_unix.h"

enum {
  NICENESS_PER_STEP = -2
};

static bool goes_by_niceness(uv_thread_t thread) {
  return pthread_equal(thread, pthread_self()) && syscall(SYS_sched_getscheduler, 0) == SCHED_OTHER;
}

int thread_set_priority(uv_thread_t thread, int priority) {
  if (!goes_by_niceness(thread))
    return thread_set_policy_priority(thread, priority);
  id_t self = (id_t)syscall(SYS_gettid);
  return status_of(setpriority(PRIO_PROCESS, self, priority * NICENESS_PER_STEP));
}

int thread_get_priority(uv_thread_t thread, int *priority) {
  if (!goes_by_niceness(thread))
    return thread_get_policy_priority(thread, priority);
  id_t self = (id_t)syscall(SYS_gettid);
  errno = 0;
  int niceness = getpriority(PRIO_PROCESS, self);
  if (niceness == -1 && errno != 0)
    return -errno;
  *priority = niceness;
  return 0;
}
