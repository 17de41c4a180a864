/* Spawning a process tree. It is a file apart so that only its users link the OS's side. */
#include "proc/process.h"

static int start(uv_process_t *owner, const uv_process_options_t *options,
                 const xuv_pty_options_t *pty, struct child **result) {
  return options->flags & UV_PROCESS_DETACHED ? UV_EINVAL : tree_spawn(owner, options, pty, result);
}

int xuv_spawn_tree(uv_loop_t *loop, uv_process_t *handle, const uv_process_options_t *options,
                   const xuv_pty_options_t *pty) {
  return process_spawn(loop, handle, options, pty, start);
}
