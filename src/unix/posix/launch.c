/* Where the child of vfork() shares our memory, nothing is faster. */
#include "proc/launch.h"

pid_t launch_by_spawn(struct launch *launch) {
  (void)launch;
  return UV_ENOTSUP;
}
