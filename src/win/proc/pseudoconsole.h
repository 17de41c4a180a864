/* The terminal of xuv_spawn_pty(). */
#ifndef XUV_WIN_PROC_PSEUDOCONSOLE_H
#define XUV_WIN_PROC_PSEUDOCONSOLE_H

#include "win.h"
#include "xuv.h"

struct pseudoconsole;

/* Also opens the two pipes. UV_ENOTSUP before Windows 10 1809. */
int pseudoconsole_open(const xuv_pty_options_t *pty, struct pseudoconsole **result);

/* The value for PROC_THREAD_ATTRIBUTE_PSEUDOCONSOLE. */
HPCON pseudoconsole_handle(const struct pseudoconsole *terminal);

int pseudoconsole_resize(struct pseudoconsole *terminal, int columns, int rows);

/* Closes the terminal and `process` once that has ended, or soon if it is NULL. The output then
 * comes to its end. */
void pseudoconsole_close_after(struct pseudoconsole *terminal, HANDLE process);

#endif
