/* Pseudo-terminals, as POSIX has them. */
#include "proc/pty.h"
#include "unix.h"

#include <fcntl.h>
#include <stdlib.h>

static int slave_path(int master, char path[TERMINAL_PATH_SIZE]) {
  int result = ptsname_r(master, path, TERMINAL_PATH_SIZE);
  /* Some return the error, and some leave it in errno. */
  return result < 0 ? -errno : -result;
}

static int open_slave(int master) {
  char path[TERMINAL_PATH_SIZE];
  if (grantpt(master) != 0 || unlockpt(master) != 0)
    return -errno;
  int error = slave_path(master, path);
  if (error)
    return error;
  int slave;
  do
    slave = open(path, O_RDWR | O_NOCTTY | O_CLOEXEC);
  while (interrupted(slave));
  return (int)count_of(slave);
}

int pty_open(int *master, int *slave) {
  int fd = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
  if (fd < 0)
    return -errno;
  int result = open_slave(fd);
  if (result < 0) {
    descriptor_close(fd);
    return result;
  }
  *master = fd;
  *slave = result;
  return 0;
}

bool pty_is_master(int fd) {
  char path[TERMINAL_PATH_SIZE];
  return slave_path(fd, path) == 0;
}
