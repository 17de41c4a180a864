/* The processor that a thread is on. */
#include <sched.h>

#include "unix.h"

int uv_thread_getcpu(void) {
  return (int)count_of(sched_getcpu());
}
