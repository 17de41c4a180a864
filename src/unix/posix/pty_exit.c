/* A session's leader that ends leaves its terminal's output alone, or waits for it to be read. */
#include "proc/pty.h"

bool pty_exit_discards_output(void) {
  return false;
}
