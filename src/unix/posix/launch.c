/* Where vfork() lends the child our memory, nothing is faster. */
#include "proc/launch.h"

pid_t launch_program(struct launch *launch) {
  return launch_by_fork(launch);
}
