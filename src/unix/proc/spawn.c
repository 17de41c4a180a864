/* Spawning on Unix: gathers what the child needs, launches it and hands it to the reaper. */
#include "base/abi.h"
#include "base/memory.h"
#include "net/net.h"
#include "proc/launch.h"
#include "proc/pty.h"
#include "proc/reaper.h"
#include "seam/child.h"
#include "seam/os.h"
#include "seam/os_fs.h"
#include "system/system_unix.h"
#include "unix.h"

#include <fcntl.h>
#include <signal.h>
#include <strings.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <termios.h>

#define PIPE_CAPACITY 65536

/* uvloop runs preexec_fn, which may drop privileges, from a fork handler. */
static bool needs_fork(const uv_process_options_t *options) {
  const char *setting = os_setting("XUV_SPAWN");
  /* The C library changes the user of every thread that it finds in its memory. */
  return options->flags & (UV_PROCESS_SETUID | UV_PROCESS_SETGID) ||
         (setting && strcasecmp(setting, "fork") == 0) || os_hosts_python();
}

/* The kernel discards the status of a child whose parent ignores SIGCHLD. */
static void keep_exit_statuses(void) {
  struct sigaction action;
  if (sigaction(SIGCHLD, NULL, &action) != 0)
    return;
  if (action.sa_handler != SIG_IGN && !(action.sa_flags & SA_NOCLDWAIT))
    return;
  if (action.sa_handler == SIG_IGN)
    action.sa_handler = SIG_DFL;
  action.sa_flags &= ~SA_NOCLDWAIT;
  (void)sigaction(SIGCHLD, &action, NULL);
}

/* A stream never closes a standard descriptor, so it must not be given one. */
static int copy_for_stream(int fd, int *copy) {
  *copy = fcntl(fd, F_DUPFD_CLOEXEC, STANDARD_SLOTS);
  return status_of(*copy);
}

static int make_socket_ends(int ends[2]) {
  int error = descriptor_socket_pair(SOCK_STREAM, 0, ends);
  for (int i = 0; i < 2 && !error; i++) {
    (void)socket_set_integer(ends[i], SOL_SOCKET, SO_SNDBUF, PIPE_CAPACITY);
    (void)socket_set_integer(ends[i], SOL_SOCKET, SO_RCVBUF, PIPE_CAPACITY);
  }
  return error;
}

/* A child of another user can open the pipe by name only if it owns it. */
static int make_pipe_ends(const uv_process_options_t *options, bool child_reads, int ends[2]) {
  int made[2];
  int error = descriptor_pipe(made);
  if (error)
    return error;
  ends[0] = made[child_reads];
  ends[1] = made[!child_reads];
  if (options->flags & UV_PROCESS_SETUID)
    (void)os_fs_fchown(made[0], options->uid, (uv_gid_t)-1);
  return 0;
}

static int create_pipe(struct slot *slot, const uv_process_options_t *options,
                       const uv_stdio_container_t *container) {
  uv_stream_t *stream = container->data.stream;
  int ends[2]; /* ours, and the child's */
  int error = container->flags & XUV_REAL_PIPE
                  ? make_pipe_ends(options, container->flags & UV_READABLE_PIPE, ends)
                  : make_socket_ends(ends);
  if (error)
    return error;
  handle_set_to(stream, STREAM_NO_SIGPIPE, container->flags & XUV_REAL_PIPE);
  *slot = (struct slot){ends[1], ends[1], ends[0], (uv_pipe_t *)stream};
  if (ends[0] < STANDARD_SLOTS) {
    error = copy_for_stream(ends[0], &slot->parent_end);
    descriptor_close(ends[0]);
  }
  return error;
}

/* libuv refuses -1, and ignores a slot with any other negative number. */
static int inherit(struct slot *slot, int fd) {
  slot->source = LARGER(fd, -1);
  return fd == -1 ? UV_EINVAL : 0;
}

static int check_sources(const struct launch *launch) {
  for (const struct slot *slot = launch->slots; slot < launch->slots + launch->slot_count; slot++)
    if (slot->source >= 0 && fcntl(slot->source, F_GETFD) < 0)
      return -errno;
  return 0;
}

/* `refusal` is an error that still leaves the pipes open, as a failure to execute does. */
static int fill_slots(struct launch *launch, int *refusal) {
  const uv_process_options_t *options = launch->options;
  int error = 0;
  /* What is inherited comes first: a new pipe could take the number of a closed descriptor. */
  for (int i = 0; !error && i < options->stdio_count; i++) {
    if (stdio_kind(options, i) == UV_INHERIT_FD)
      error = inherit(&launch->slots[i], options->stdio[i].data.fd);
    else if (stdio_kind(options, i) == UV_INHERIT_STREAM)
      error = uv_fileno((uv_handle_t *)options->stdio[i].data.stream, &launch->slots[i].source);
  }
  *refusal = check_sources(launch);
  for (int i = 0; !error && i < options->stdio_count; i++)
    if (stdio_kind(options, i) == UV_CREATE_PIPE)
      error = create_pipe(&launch->slots[i], options, &options->stdio[i]);
  return error;
}

static int fill_terminal_slots(struct launch *launch, const xuv_pty_options_t *pty,
                               struct child *child, struct pty_relay **relay) {
  struct slot *input = &launch->slots[STDIN_FILENO];
  struct slot *output = &launch->slots[STDOUT_FILENO];
  int error = pty_open(&child->terminal, &input->child_end);
  if (error)
    return error;
  for (int i = 0; i < STANDARD_SLOTS; i++)
    launch->slots[i].source = input->child_end;
  input->pipe = pty->input;
  output->pipe = pty->output;
  handle_set(pty->output, STREAM_PTY_MASTER);
  error = child_resize(child, pty->columns, pty->rows);
  if (!error)
    error = copy_for_stream(child->terminal, &input->parent_end);
  if (!error)
    output->parent_end = pty_output_open(handle_loop(child->owner), child->terminal, relay);
  return error ? error : SMALLER(output->parent_end, 0);
}

static int open_pipes(struct launch *launch) {
  for (struct slot *slot = launch->slots; slot < launch->slots + launch->slot_count; slot++) {
    int result = slot->pipe ? transport_pipe_open(slot->pipe, slot->parent_end) : 0;
    if (result < 0)
      return result;
    slot->parent_end = -1;
  }
  return 0;
}

static int launch_init(struct launch *launch, const uv_process_options_t *options) {
  int slot_count = LARGER(options->stdio_count, STANDARD_SLOTS);
  size_t words = 0;
  while (options->args[words])
    words++;

  launch->options = options;
  launch->needs_fork = needs_fork(options);
  if (launch->on_terminal && !options->env) {
    launch->environment = pty_session_environment(launch_environment(launch));
    if (!launch->environment)
      return UV_ENOMEM;
  }
  launch->shell_arguments = memory_allocate_zeroed(words + 2, sizeof(char *));
  launch->slots = memory_allocate_zeroed((size_t)slot_count, sizeof(struct slot));
  if (!launch->shell_arguments || !launch->slots)
    return UV_ENOMEM;
  memcpy(launch->shell_arguments + 1, options->args, words * sizeof(char *));
  while (launch->slot_count < slot_count)
    launch->slots[launch->slot_count++] = (struct slot){-1, -1, -1, NULL};
  return 0;
}

static void launch_free(struct launch *launch) {
  for (int i = 0; i < launch->slot_count; i++) {
    if (launch->slots[i].child_end >= 0)
      descriptor_close(launch->slots[i].child_end);
    if (launch->slots[i].parent_end >= 0)
      descriptor_close(launch->slots[i].parent_end);
  }
  memory_free(launch->slots);
  memory_free(launch->shell_arguments);
  memory_free(launch->environment);
}

static pid_t prepare_and_start(struct child *child, const uv_process_options_t *options,
                               const xuv_pty_options_t *pty, launcher start, void *context) {
  struct launch launch = {.on_terminal = pty != NULL};
  struct pty_relay *relay = NULL;
  int refusal = 0;
  int error = launch_init(&launch, options);
  if (!error)
    error = fill_slots(&launch, &refusal);
  if (!error && pty)
    error = fill_terminal_slots(&launch, pty, child, &relay);
  if (!error)
    error = open_pipes(&launch);
  if (!error)
    error = refusal;
  pid_t pid = error ? error : ABI_LAUNCH(options, start(&launch, context));
  if (pid > 0 && relay)
    pty_output_keep_slave(relay, &launch.slots[STDIN_FILENO].child_end);
  launch_free(&launch);
  return pid;
}

int launch_child(uv_process_t *owner, const uv_process_options_t *options,
                 const xuv_pty_options_t *pty, launcher start, void *context,
                 struct child **result) {
  struct child *child = reaper_new_child(owner);
  if (!child)
    return UV_ENOMEM;
  keep_exit_statuses();
  pid_t pid = prepare_and_start(child, options, pty, start, context);
  if (pid < 0) {
    child_release(child);
    return pid;
  }
  owner->pid = pid;
  *result = child;
  return 0;
}

static pid_t launch_directly(struct launch *launch, void *context) {
  (void)context;
  return launch_program(launch);
}

int child_spawn(uv_process_t *owner, const uv_process_options_t *options,
                const xuv_pty_options_t *pty, struct child **result) {
  int error = launch_child(owner, options, pty, launch_directly, NULL, result);
  if (!error)
    reaper_adopt(*result);
  return error;
}

int child_watch(uv_process_t *owner, struct child **result) {
  if (uv_kill(owner->pid, 0) == UV_ESRCH)
    return UV_ESRCH;
  struct child *child = reaper_new_child(owner);
  if (!child)
    return UV_ENOMEM;
  child->only_watched = true;
  reaper_adopt(child);
  *result = child;
  return 0;
}

int child_kill(struct child *child, int signum) {
  return child->state >= CHILD_LOST ? UV_ESRCH : uv_kill(child->entry.pid, signum);
}

int child_kill_released(uv_pid_t pid, int signum) {
  return uv_kill(pid, signum);
}

int child_resize(struct child *child, int columns, int rows) {
  struct winsize size = {.ws_col = (unsigned short)columns, .ws_row = (unsigned short)rows};
  if (child->terminal < 0)
    return UV_ENOTTY;
  RETURN_UNINTERRUPTED(ioctl(child->terminal, TIOCSWINSZ, &size));
}

void uv_disable_stdio_inheritance(void) {
  /* Nothing portable lists the open descriptors. Past the first few, a gap is taken as the end. */
  enum {
    ALWAYS_TRIED = 16
  };
  for (int fd = 0; descriptor_set_close_on_exec(fd, true) == 0 || fd < ALWAYS_TRIED; fd++)
    continue;
}
