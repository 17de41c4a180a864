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

/* A path by which the terminal `fd` can be opened again, in a form that the poller accepts. */
int terminal_path(int fd, char path[TERMINAL_PATH_SIZE]);

#endif
