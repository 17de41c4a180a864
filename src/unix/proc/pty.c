/* Pseudo-terminals, as POSIX has them. */
#include "proc/pty.h"
#include "unix.h"

#include <fcntl.h>
#include <stdlib.h>

/* POSIX promises only two flags here, and OpenBSD takes no other. */
static int open_master(void) {
  int fd = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
  if (fd < 0 && errno == EINVAL)
    fd = posix_openpt(O_RDWR | O_NOCTTY);
  if (fd >= 0)
    (void)descriptor_set_close_on_exec(fd, true);
  return (int)count_of(fd);
}

static int open_slave(int master) {
  char path[TERMINAL_PATH_SIZE];
  if (grantpt(master) != 0 || unlockpt(master) != 0)
    return -errno;
  int error = pty_slave_path(master, path);
  if (error)
    return error;
  int slave;
  SET_UNINTERRUPTED(slave, open(path, O_RDWR | O_NOCTTY | O_CLOEXEC));
  if (slave < 0)
    return slave;
  error = pty_add_discipline(slave);
  if (error)
    descriptor_close(slave);
  return error ? error : slave;
}

int pty_open(int *master, int *slave) {
  int fd = open_master();
  if (fd < 0)
    return fd;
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
  return pty_slave_path(fd, path) == 0;
}
