/* Turning a description of a child into a running program. */
#ifndef XUV_UNIX_PROC_LAUNCH_H
#define XUV_UNIX_PROC_LAUNCH_H

#include <sys/types.h>

#include "seam/child.h"

#define STANDARD_SLOTS 3

/* One of the child's descriptors. Each member is -1 if there is none. */
struct slot {
  int source;     /* what it is a copy of; a launch may change this */
  int child_end;  /* a source that was made for the launch, and is closed after it */
  int parent_end; /* the other end, for `pipe` */
  uv_pipe_t *pipe;
};

struct launch {
  const uv_process_options_t *options;
  char **environment;     /* made for a child on a pty, or NULL */
  char **shell_arguments; /* the arguments, with room for one more in front */
  struct slot *slots;
  int slot_count;   /* at least the standard ones */
  bool on_terminal; /* slot 0 is to be its controlling terminal */
  bool needs_fork;  /* it must have a copy of our memory, and run the fork handlers */
};

/* Returns the child's id once it runs the program, or an error with no child left. */
pid_t launch_program(struct launch *launch);

/* The same without a fork, where that is faster. After any error a fork is tried. */
pid_t launch_by_spawn(struct launch *launch);

/* Does what launch_program() does, in a way of its own. */
typedef pid_t (*launcher)(struct launch *launch, void *context);

/* As child_spawn(), by `start`, and without telling the reaper to await the child. */
int launch_child(uv_process_t *owner, const uv_process_options_t *options,
                 const xuv_pty_options_t *pty, launcher start, void *context,
                 struct child **result);

/* The child's. After a fork it is for the child to ask, since a fork handler may change it. */
char **launch_environment(const struct launch *launch);

/* Runs `path`, and returns an error or whatever stands for success. */
typedef int (*launch_attempt)(void *context, const char *path, char **arguments);

/* Calls `attempt` for each place where the program may be, as execvp() would with the child's
 * PATH, and returns its last result. Safe between fork and exec. */
int launch_search(struct launch *launch, launch_attempt attempt, void *context);

/* What sshd and terminal emulators prepare for the program on a new terminal */

/* In the child, whose standard input is the terminal: makes it the controlling one, gives it the
 * same modes on every system, and hands it to the user that the child is to become. */
int pty_session_begin(const struct launch *launch);

/* A list, for memory_free(), of the `inherited` variables without those that describe our own
 * terminal's size, and with a TERM. NULL if there is no memory. */
char **pty_session_environment(char **inherited);

#endif
