/* Linux's usual policy has a single priority, but each thread has its own niceness. Only a thread
 * itself knows the id to ask for that by. */
#include <sys/syscall.h>

#include "seam/system.h"
#include "thread_unix.h"

enum {
  NICENESS_PER_STEP = -2
};

static bool goes_by_niceness(uv_thread_t thread) {
  return pthread_equal(thread, pthread_self()) && syscall(SYS_sched_getscheduler, 0) == SCHED_OTHER;
}

/* To Linux, "this process" is the calling thread. */
int thread_set_niceness(int niceness) {
  return os_priority_set(0, niceness);
}

int thread_get_niceness(int *niceness) {
  return os_priority_get(0, niceness);
}

int thread_set_priority(uv_thread_t thread, int priority) {
  return goes_by_niceness(thread) ? thread_set_niceness(priority * NICENESS_PER_STEP)
                                  : thread_set_policy_priority(thread, priority);
}

int thread_get_priority(uv_thread_t thread, int *priority) {
  return goes_by_niceness(thread) ? thread_get_niceness(priority)
                                  : thread_get_policy_priority(thread, priority);
}
