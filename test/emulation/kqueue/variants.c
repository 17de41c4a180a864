/* Chooses by the manner among parts of the library that macOS and FreeBSD have each their own of.
 */
#define xuv__launch_program launch_as_on_macos
#include "darwin/launch.c" /* NOLINT(bugprone-suspicious-include) */
#undef xuv__launch_program

#include "manner.h"
#include "proc/pty.h"

pid_t launch_program(struct launch *launch);
pid_t launch_program(struct launch *launch) {
  return manner_is_macos() ? launch_as_on_macos(launch) : launch_by_fork(launch);
}

bool pty_exit_discards_output(void) {
  return !manner_is_macos();
}
