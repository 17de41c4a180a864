/* Spawning, for those who start the child in a way of their own. */
#ifndef XUV_PROC_PROCESS_H
#define XUV_PROC_PROCESS_H

#include "seam/tree.h"

/* child_spawn(), or a function with its contract. */
typedef int (*child_starter)(uv_process_t *owner, const uv_process_options_t *options,
                             const xuv_pty_options_t *pty, struct child **result);

/* As xuv_spawn_pty(), but `pty` may be NULL. */
int process_spawn(uv_loop_t *loop, uv_process_t *handle, const uv_process_options_t *options,
                  const xuv_pty_options_t *pty, child_starter start);

#endif
