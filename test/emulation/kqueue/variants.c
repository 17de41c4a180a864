/* Chooses by the manner among parts of the library that macOS and FreeBSD have each their own of.
 */
#define xuv__launch_by_spawn launch_as_on_macos
#include "darwin/launch.c" /* NOLINT(bugprone-suspicious-include) */
#undef xuv__launch_by_spawn

#include "manner.h"
#include "proc/pty.h"

pid_t launch_by_spawn(struct launch *launch);
pid_t launch_by_spawn(struct launch *launch) {
  return manner_is_macos() ? launch_as_on_macos(launch) : UV_ENOTSUP;
}

bool pty_exit_discards_output(void) {
  return !manner_is_macos();
}
