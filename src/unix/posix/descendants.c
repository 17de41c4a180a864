/* For systems where a process cannot adopt the orphans among its descendants. */
#include "proc/keeper.h"

bool descendants_adopt(void) {
  return false;
}

int descendants_signal(pid_t group, int signum) {
  (void)group, (void)signum;
  return UV_ENOTSUP;
}
