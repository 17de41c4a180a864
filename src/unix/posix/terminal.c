/* For systems where a pseudo-terminal's slave is a terminal from the start. */
#include "proc/pty.h"

int pty_add_discipline(int slave) {
  (void)slave;
  return 0;
}
