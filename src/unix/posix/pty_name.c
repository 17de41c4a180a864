/* The name of a pseudo-terminal's slave. */
#include "proc/pty.h"
#include "unix.h"

#include <stdlib.h>

int pty_slave_path(int master, char path[TERMINAL_PATH_SIZE]) {
  int result = ptsname_r(master, path, TERMINAL_PATH_SIZE);
  /* Some return the error, and some leave it in errno. */
  return result < 0 ? -errno : -result;
}
