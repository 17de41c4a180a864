/* Terminal devices, which each system opens and names in its own way. */
#ifndef XUV_UNIX_PROC_PTY_H
#define XUV_UNIX_PROC_PTY_H

#include "base/base.h"

#define TERMINAL_PATH_SIZE 256

/* Makes a pseudo-terminal, with both ends closed on exec. */
int pty_open(int *master, int *slave);

bool pty_is_master(int fd);

/* Fails for anything but a master. */
int pty_slave_path(int master, char path[TERMINAL_PATH_SIZE]);

/* Makes a newly opened slave behave as a terminal. */
int pty_add_discipline(int slave);

struct loop;
struct pty_relay;

/* Returns a new descriptor above 2, closed on exec, that gives the master's output however late it
 * is read; or an error. `result` is set to what copies the output there, or to NULL. That ends by
 * itself once the terminal has ended or the descriptor is closed. */
int pty_output_open(struct loop *loop, int master, struct pty_relay **result);

/* The child has started: takes `slave`, or -1, over and leaves -1. While that is open, the child's
 * exit waits for its output to be read, with no time limit. */
void pty_output_keep_slave(struct pty_relay *relay, int *slave);

/* Whether the exit of a session's leader instead discards the output, if any slave is open. */
bool pty_exit_discards_output(void);

#endif
