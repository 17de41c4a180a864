/* A pseudo-terminal's output, where the master keeps it until it is read. */
#include <fcntl.h>

#include "proc/pty.h"
#include "unix.h"

int pty_output_open(struct loop *loop, int master, struct pty_relay **result) {
  (void)loop;
  *result = NULL;
  return (int)count_of(fcntl(master, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

/* NOLINTNEXTLINE(readability-non-const-parameter): other systems write there. */
void pty_output_keep_slave(struct pty_relay *relay, int *slave) {
  (void)relay;
  (void)slave;
}
