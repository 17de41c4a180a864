/* A process from its start to the report of its exit. */
#include "seam/child.h"

#include "base/memory.h"
#include "base/variant.h"
#include "loop/handle.h"
#include "object_wait.h"
#include "proc/launch.h"
#include "proc/pseudoconsole.h"

struct child {
  uv_process_t *owner;
  HANDLE process; /* which also keeps the id from being reused */
  struct object_wait end;
  bool only_watched; /* so the handle has few rights */
  int signum;        /* that we killed it with */
  struct pseudoconsole *terminal;
};

static void on_end(struct object_wait *end) {
  struct child *child = CONTAINER_OF(end, struct child, end);
  DWORD code;
  int64_t status = GetExitCodeProcess(child->process, &code) ? (int64_t)code : UV_ECHILD;
  process_on_exit(child->owner, status, child->signum);
}

/* Does all that can fail before the process is started. */
static struct child *new_child(uv_process_t *owner) {
  struct child *child = memory_allocate_zeroed(1, sizeof *child);
  if (!child)
    return NULL;
  child->owner = owner;
  if (object_wait_open(handle_loop(owner), &child->end, on_end) == 0)
    return child;
  memory_free(child);
  return NULL;
}

static int await_or_release(struct child *child, int error, struct child **result) {
  if (error) {
    child_release(child);
    return error;
  }
  object_wait_start(&child->end, child->process);
  *result = child;
  return 0;
}

/* A child of the drop-in gets every inheritable handle, so it must not start while another thread
 * has the ends of pipes ready for its own child. They would stay open until this one ended. */
static int start(struct child *child, const uv_process_options_t *options,
                 const xuv_pty_options_t *pty, HANDLE job) {
  static SRWLOCK lock = SRWLOCK_INIT;
  if (library_is_dropin())
    AcquireSRWLockExclusive(&lock);
  int error = pty ? pseudoconsole_open(pty, &child->terminal) : 0;
  if (!error)
    error = launch_program(options, pty ? pseudoconsole_handle(child->terminal) : NULL, job,
                           &child->process);
  if (library_is_dropin())
    ReleaseSRWLockExclusive(&lock);
  return error;
}

int launch_child(uv_process_t *owner, const uv_process_options_t *options,
                 const xuv_pty_options_t *pty, HANDLE job, struct child **result) {
  if (options->flags & (UV_PROCESS_SETUID | UV_PROCESS_SETGID))
    return UV_ENOTSUP;
  struct child *child = new_child(owner);
  if (!child)
    return UV_ENOMEM;
  int error = start(child, options, pty, job);
  if (!error)
    owner->pid = (int)GetProcessId(child->process);
  return await_or_release(child, error, result);
}

int child_spawn(uv_process_t *owner, const uv_process_options_t *options,
                const xuv_pty_options_t *pty, struct child **result) {
  return launch_child(owner, options, pty, NULL, result);
}

static int open_process(int pid, DWORD access, HANDLE *process) {
  *process = OpenProcess(access | SYNCHRONIZE, FALSE, (DWORD)pid);
  if (*process)
    return 0;
  return GetLastError() == ERROR_INVALID_PARAMETER ? UV_ESRCH : win_last_error();
}

int child_watch(uv_process_t *owner, struct child **result) {
  struct child *child = new_child(owner);
  if (!child)
    return UV_ENOMEM;
  child->only_watched = true;
  int error = open_process(owner->pid, PROCESS_QUERY_LIMITED_INFORMATION, &child->process);
  if (error == UV_EPERM) /* its end may be ours to know, though not its status */
    error = open_process(owner->pid, 0, &child->process);
  return await_or_release(child, error, result);
}

void child_release(struct child *child) {
  object_wait_close(&child->end);
  if (child->terminal)
    pseudoconsole_close_after(child->terminal, child->process);
  else if (child->process)
    CloseHandle(child->process);
  memory_free(child);
}

int child_resize(struct child *child, int columns, int rows) {
  return child->terminal ? pseudoconsole_resize(child->terminal, columns, rows) : UV_ENOTTY;
}

/* Killing */

/* The code is set before the handle is signalled, but may itself be STILL_ACTIVE. */
static bool has_ended(HANDLE process) {
  DWORD code;
  return (GetExitCodeProcess(process, &code) && code != STILL_ACTIVE) ||
         WaitForSingleObject(process, 0) == WAIT_OBJECT_0;
}

int signal_check(int signum) {
  if (signum < 0 || signum >= NSIG)
    return UV_EINVAL;
  if (signum != 0 && signum != SIGINT && signum != SIGQUIT && signum != SIGKILL &&
      signum != SIGTERM)
    return UV_ENOSYS;
  return 0;
}

static int send_signal(HANDLE process, int signum) {
  int error = signal_check(signum);
  if (error)
    return error;
  if (has_ended(process))
    return UV_ESRCH;
  if (signum == 0 || TerminateProcess(process, KILLED_EXIT_CODE))
    return 0;
  error = win_last_error();
  return has_ended(process) ? UV_ESRCH : error;
}

int uv_kill(int pid, int signum) {
  if (simulated_loop(NULL))
    return UV_ENOTSUP;
  if (pid == 0)
    return send_signal(GetCurrentProcess(), signum);
  HANDLE process;
  DWORD access = PROCESS_QUERY_LIMITED_INFORMATION | (signum ? PROCESS_TERMINATE : 0);
  int error = open_process(pid, access, &process);
  if (error)
    return error;
  error = send_signal(process, signum);
  CloseHandle(process);
  return error;
}

int child_kill(struct child *child, int signum) {
  int error = child->only_watched ? uv_kill(child->owner->pid, signum)
                                  : send_signal(child->process, signum);
  if (!error && !child->signum)
    child->signum = signum;
  return error;
}

int child_kill_released(uv_pid_t pid, int signum) {
  (void)pid;
  (void)signum;
  return UV_ESRCH;
}
