/* What sshd and terminal emulators prepare for the program on a new terminal. */
#ifndef XUV_UNIX_PROC_PTY_SESSION_H
#define XUV_UNIX_PROC_PTY_SESSION_H

#include "proc/launch.h"

/* In the child, whose standard input is the terminal: makes it the controlling one, gives it the
 * same modes on every system, and hands it to the user that the child is to become. */
int pty_session_begin(const struct launch *launch);

/* A list, for memory_free(), of the `inherited` variables without those that describe our own
 * terminal's size, and with a TERM. NULL if there is no memory. */
char **pty_session_environment(char **inherited);

#endif
