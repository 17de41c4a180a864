/* Terminals, on systems where a pseudo-terminal's slave is one from the start. */
#include "proc/pty.h"
#include "unix.h"

int terminal_path(int fd, char path[TERMINAL_PATH_SIZE]) {
  return -ttyname_r(fd, path, TERMINAL_PATH_SIZE);
}

int pty_add_discipline(int slave) {
  (void)slave;
  return 0;
}
