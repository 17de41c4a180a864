/* A pseudo-terminal's slave is a bare stream, unless the program was linked for XPG4v2 or later. */
#include "proc/pty.h"
#include "unix.h"

#include <stropts.h>

int pty_add_discipline(int slave) {
  int present = ioctl(slave, I_FIND, "ldterm");
  if (present != 0)
    return status_of(present);
  int error = status_of(ioctl(slave, I_PUSH, "ptem"));
  return error ? error : status_of(ioctl(slave, I_PUSH, "ldterm"));
}
