/* A session's leader that ends discards the output of its terminal, if that is still open. */
#include "proc/pty.h"

bool pty_exit_discards_output(void) {
  return true;
}
