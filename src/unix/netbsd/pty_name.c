/* The name of a pseudo-terminal's slave. NetBSD also gives it when asked of the slave itself. */
#include "proc/pty.h"
#include "unix.h"

#include <stdlib.h>
#include <sys/stat.h>

int pty_slave_path(int master, char path[TERMINAL_PATH_SIZE]) {
  int result = ptsname_r(master, path, TERMINAL_PATH_SIZE);
  if (result != 0)
    return result < 0 ? -errno : -result;
  struct stat given;
  struct stat named;
  if (fstat(master, &given) != 0 || stat(path, &named) != 0)
    return -errno;
  return given.st_rdev == named.st_rdev ? UV_ENOTTY : 0;
}
