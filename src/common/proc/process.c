/* Process handles: what may be spawned, and the handle's life until the exit callback. */
#include "proc/process.h"

#include "base/abi.h"
#include "io/stream.h"

#define STANDARD_SLOTS 3

struct process {
  uv_handle_t handle;
  uv_exit_cb exit_cb;
  int pid;
  struct child *child; /* while active */
  struct tree *tree;   /* or NULL */
  bool is_unreaped;    /* ours, and not seen to end: its id is its own even after a close */
};
OVERLAY(process, uv_process_t)
SAME_FIELD(struct process, pid, uv_process_t, pid);

static void release_child(uv_process_t *handle) {
  struct process *self = process_of(handle);
  if (!self->child)
    return;
  if (self->is_unreaped && child_kill(self->child, 0) == UV_ESRCH)
    self->is_unreaped = false;
  child_release(self->child);
  self->child = NULL;
}

/* Chaos has put off the report of an exit. */
static bool has_late_exit(const uv_process_t *handle) {
  return handle_is_active(handle) && !process_of(handle)->child;
}

static void close_process(uv_handle_t *any) {
  uv_process_t *handle = (uv_process_t *)any;
  struct tree *tree = process_of(handle)->tree;
  if (has_late_exit(handle))
    handle_loop(handle)->chaos->forget_exit(handle);
  release_child(handle);
  handle_stop(handle);
  process_of(handle)->tree = NULL;
  if (tree)
    tree->close(tree);
}

static void describe(const uv_handle_t *handle, struct description *description) {
  const uv_process_t *process = (const uv_process_t *)handle;
  description->callback = (any_function)process->exit_cb;
  description_add(description, "pid %d", process->pid);
}

static void process_init(uv_loop_t *loop, uv_process_t *handle) {
  static const struct handle_kind kind = {UV_PROCESS, close_process, NULL, describe, NULL};
  handle_init(loop, handle, &kind);
  handle->exit_cb = NULL;
  handle->pid = 0;
  process_of(handle)->child = NULL;
  process_of(handle)->tree = NULL;
  process_of(handle)->is_unreaped = false;
}

static bool is_created_among(const uv_process_options_t *options, int slots, const void *pipe) {
  for (int slot = 0; slot < slots; slot++)
    if (stdio_kind(options, slot) == UV_CREATE_PIPE && options->stdio[slot].data.stream == pipe)
      return true;
  return false;
}

/* Whether `pipe` can be given an OS object, after those of the first `slots` slots. */
static int check_new_pipe(const uv_process_options_t *options, int slots, const void *pipe) {
  if (!pipe || handle_of(pipe)->type != UV_NAMED_PIPE || handle_is_closing(pipe))
    return UV_EINVAL;
  bool is_taken = stream_has_descriptor(stream_of(pipe)) || is_created_among(options, slots, pipe);
  return is_taken ? UV_EBUSY : 0;
}

static int check_created_slot(const uv_process_options_t *options, int slot) {
  const uv_stdio_container_t *container = &options->stdio[slot];
  int error = check_new_pipe(options, slot, container->data.stream);
  if (error || !(container->flags & XUV_REAL_PIPE))
    return error;
  bool is_one_way =
      !(container->flags & UV_READABLE_PIPE) != !(container->flags & UV_WRITABLE_PIPE);
  return is_one_way && !((uv_pipe_t *)container->data.stream)->ipc ? 0 : UV_EINVAL;
}

static int check_slot(const uv_process_options_t *options, int slot) {
  const uv_stdio_container_t *container = &options->stdio[slot];
  uv_os_fd_t fd;
  switch (stdio_kind(options, slot)) {
  case UV_IGNORE:
  case UV_INHERIT_FD: return 0;
  case UV_CREATE_PIPE: return check_created_slot(options, slot);
  case UV_INHERIT_STREAM:
    return container->data.stream && uv_fileno((uv_handle_t *)container->data.stream, &fd) == 0
               ? 0
               : UV_EINVAL;
  default: return UV_EINVAL;
  }
}

static int check_options(const uv_process_options_t *options) {
  if (!options || !options->file || (options->stdio_count > 0 && !options->stdio))
    return UV_EINVAL;
  int error = 0;
  for (int slot = 0; !error && slot < options->stdio_count; slot++)
    error = check_slot(options, slot);
  return error;
}

static bool is_terminal_size(int columns, int rows) {
  return columns > 0 && columns <= INT16_MAX && rows > 0 && rows <= INT16_MAX;
}

static int check_pty(const uv_process_options_t *options, const xuv_pty_options_t *pty) {
  if (!is_terminal_size(pty->columns, pty->rows) || pty->input == pty->output)
    return UV_EINVAL;
  for (int slot = 0; slot < STANDARD_SLOTS; slot++)
    if (stdio_kind(options, slot) != UV_IGNORE)
      return UV_EINVAL;
  int error = check_new_pipe(options, options->stdio_count, pty->input);
  return error ? error : check_new_pipe(options, options->stdio_count, pty->output);
}

/* `flags` are the directions as the child sees them. */
static void set_directions(void *pipe, unsigned flags) {
  if (stream_has_descriptor(stream_of(pipe)))
    stream_open(pipe, (flags & UV_READABLE_PIPE ? UV_WRITABLE : 0) |
                          (flags & UV_WRITABLE_PIPE ? UV_READABLE : 0));
}

static int spawn(uv_process_t *handle, uv_process_options_t options, const xuv_pty_options_t *pty,
                 child_starter start) {
  if (handle_loop(handle)->simulator)
    return UV_ENOTSUP;
  char *name_only[] = {(char *)options.file, NULL};
  if (!options.args || !options.args[0])
    options.args = name_only;
  int error = start(handle, &options, pty, &process_of(handle)->child);

  for (int slot = 0; slot < options.stdio_count; slot++)
    if (stdio_kind(&options, slot) == UV_CREATE_PIPE)
      set_directions(options.stdio[slot].data.stream, options.stdio[slot].flags);
  if (pty) {
    set_directions(pty->input, UV_READABLE_PIPE);
    set_directions(pty->output, UV_WRITABLE_PIPE);
  }
  if (error)
    return error;
  handle->exit_cb = options.exit_cb;
  process_of(handle)->is_unreaped = !process_of(handle)->tree;
  handle_start(handle);
  return 0;
}

int process_spawn(uv_loop_t *loop, uv_process_t *handle, const uv_process_options_t *options,
                  const xuv_pty_options_t *pty, child_starter start) {
  process_init(loop, handle);
  int error = check_options(options);
  if (!error && pty)
    error = check_pty(options, pty);
  return error ? error : spawn(handle, *options, pty, start);
}

int uv_spawn(uv_loop_t *loop, uv_process_t *handle, const uv_process_options_t *options) {
  int error = process_spawn(loop, handle, options, NULL, child_spawn);
  /* With libuv a program may leave such a handle unclosed, so it must not hold the loop open. */
  if (error == UV_EINVAL)
    handle_abandon(handle);
  return error;
}

int xuv_spawn_pty(uv_loop_t *loop, uv_process_t *handle, const uv_process_options_t *options,
                  const xuv_pty_options_t *pty) {
  static const xuv_pty_options_t invalid = {0};
  return process_spawn(loop, handle, options, pty ? pty : &invalid, child_spawn);
}

void process_set_tree(uv_process_t *owner, struct tree *tree) {
  process_of(owner)->tree = tree;
}

int xuv_process_watch(uv_loop_t *loop, uv_process_t *handle, uv_pid_t pid, uv_exit_cb exit_cb) {
  process_init(loop, handle);
  if (pid <= 0)
    return UV_EINVAL;
  if (loop_of(loop)->simulator)
    return UV_ENOTSUP;
  handle->pid = pid;
  handle->exit_cb = exit_cb;
  int error = child_watch(handle, &process_of(handle)->child);
  if (!error)
    handle_start(handle);
  return error;
}

int xuv_pty_resize(uv_process_t *handle, int columns, int rows) {
  struct child *child = process_of(handle)->child;
  if (!is_terminal_size(columns, rows))
    return UV_EINVAL;
  return child ? child_resize(child, columns, rows) : UV_ESRCH;
}

int uv_process_kill(uv_process_t *process, int signum) {
  struct child *child = process_of(process)->child;
  struct tree *tree = process_of(process)->tree;
  if (tree)
    return tree->kill(tree, child, signum);
  if (child)
    return child_kill(child, signum);
  if (has_late_exit(process))
    return 0; /* as for one that has ended and is not yet reaped */
  /* Once a child has ended, its id may be another's. */
  return process_of(process)->is_unreaped ? child_kill_released(process->pid, signum) : UV_ESRCH;
}

uv_pid_t uv_process_get_pid(const uv_process_t *process) {
  return process->pid;
}

void process_on_exit(uv_process_t *owner, int64_t status, int signum) {
  const struct chaos_hooks *chaos = has_late_exit(owner) ? NULL : handle_loop(owner)->chaos;
  process_of(owner)->is_unreaped = false;
  release_child(owner);
  if (UNLIKELY(chaos) && chaos->delay_exit(owner, status, signum))
    return;
  handle_stop(owner);
  ABI_PROCESS_ENDED(owner);
  if (owner->exit_cb)
    DISPATCH(handle_loop(owner), "exit", owner->exit_cb, owner, status, signum);
}
