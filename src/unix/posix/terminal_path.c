/* The name of a terminal. */
#include "proc/pty.h"
#include "unix.h"

int terminal_path(int fd, char path[TERMINAL_PATH_SIZE]) {
  return -ttyname_r(fd, path, TERMINAL_PATH_SIZE);
}
