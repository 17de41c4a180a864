/* Starting processes and learning of their end. A `struct child` is the OS's record of one, from
 * its start until child_release().
 *
 * The OS also defines the public calls that take no handle: uv_kill() and
 * uv_disable_stdio_inheritance(). */
#ifndef XUV_SEAM_CHILD_H
#define XUV_SEAM_CHILD_H

#include "base/base.h"
#include "xuv.h"

struct child;

/* Which of the four kinds a slot is. Those past the end are ignored. */
static inline unsigned stdio_kind(const uv_process_options_t *options, int slot) {
  if (slot >= options->stdio_count)
    return UV_IGNORE;
  return options->stdio[slot].flags & (UV_CREATE_PIPE | UV_INHERIT_FD | UV_INHERIT_STREAM);
}

/* Starts a program and sets the owner's `pid`. The options have been checked, and `args` is not
 * empty. `pty` may be NULL. Gives the pipes their OS objects, even if the program then fails to
 * start: Node.js reads them to their end. */
int child_spawn(uv_process_t *owner, const uv_process_options_t *options,
                const xuv_pty_options_t *pty, struct child **result);

/* Awaits the end of the process that the owner's `pid` names, without reaping it. */
int child_watch(uv_process_t *owner, struct child **result);

int child_kill(struct child *child, int signum);

/* Signals a child that was released alive. UV_ESRCH where its id is not kept from reuse. */
int child_kill_released(uv_pid_t pid, int signum);

/* UV_ENOTTY if the child was given no terminal. */
int child_resize(struct child *child, int columns, int rows);

/* Reports nothing more, and frees the record. The process is left as it is. */
void child_release(struct child *child);

/* Supplied by the common code, to be called after an iteration's I/O. It releases the child and
 * runs user code. */
void process_on_exit(uv_process_t *owner, int64_t status, int signum);

#endif
