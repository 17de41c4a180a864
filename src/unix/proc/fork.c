/* Launching by vfork() or fork(), and all that the child does until it executes the program.
 *
 * After vfork() the child runs in our memory while this thread waits, which spares copying the
 * page tables. So it may only make system calls, and must never run a signal handler. */
#include "proc/launch.h"
#include "proc/pty.h"
#include "unix.h"

#include <fcntl.h>
#include <grp.h>
#include <pthread.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

#define STATUS_NOT_STARTED 127
#define LAST_CLASSIC_SIGNAL 31

/* macOS deprecates vfork(), and its launcher always asks for fork(). */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static void reset_signal_actions(void) {
  struct sigaction action = {.sa_flags = 0};
  action.sa_handler = SIG_DFL;
  for (int signum = 1; signum < NSIG; signum++) {
    struct sigaction old;
    /* As with libuv, a real-time signal that is ignored stays so. */
    if (sigaction(signum, &action, &old) == 0 && signum > LAST_CLASSIC_SIGNAL &&
        old.sa_handler == SIG_IGN)
      (void)sigaction(signum, &old, NULL);
  }
}

/* Moves a descriptor out of the way of the slots. */
static int lift(const struct launch *launch, int *fd) {
  int copy = fcntl(*fd, F_DUPFD_CLOEXEC, launch->slot_count);
  if (copy >= 0)
    *fd = copy;
  /* EINVAL: the limit leaves no room above the slots. */
  return copy < 0 && errno == EINVAL ? UV_EMFILE : status_of(copy);
}

static int copy_descriptor(int source, int target) {
  int result;
  SET_UNINTERRUPTED(result, source == target ? fcntl(target, F_SETFD, 0) : dup2(source, target));
  return SMALLER(result, 0);
}

static int fill_slot(int source, int target) {
  if (target >= STANDARD_SLOTS)
    return source < 0 ? 0 : copy_descriptor(source, target);
  if (source < 0) {
    int null, access = target == STDIN_FILENO ? O_RDONLY : O_RDWR;
    SET_UNINTERRUPTED(null, open("/dev/null", access | O_CLOEXEC));
    return null < 0 ? null : copy_descriptor(null, target);
  }
  int error = copy_descriptor(source, target);
  /* Few programs expect EAGAIN from their standard streams. */
  if (!error)
    (void)descriptor_set_nonblocking(target, false);
  return error;
}

static int arrange_descriptors(struct launch *launch, int *report) {
  int error = *report < launch->slot_count ? lift(launch, report) : 0;
  /* Slots are filled in order, so a source below its slot would be overwritten before its turn. */
  for (int fd = 0; !error && fd < launch->slot_count; fd++)
    if (launch->slots[fd].source >= 0 && launch->slots[fd].source < fd)
      error = lift(launch, &launch->slots[fd].source);
  for (int fd = 0; !error && fd < launch->slot_count; fd++)
    error = fill_slot(launch->slots[fd].source, fd);
  return error;
}

static int change_user(const uv_process_options_t *options) {
  if (!(options->flags & (UV_PROCESS_SETUID | UV_PROCESS_SETGID)))
    return 0;
  /* Without the privilege to drop them, the groups stay. */
  if (setgroups(0, NULL) != 0 && errno != EPERM)
    return -errno;
  if (options->flags & UV_PROCESS_SETGID && setgid(options->gid) != 0)
    return -errno;
  return options->flags & UV_PROCESS_SETUID ? status_of(setuid(options->uid)) : 0;
}

static int execute(void *environment, const char *path, char **arguments) {
  execve(path, arguments, environment);
  return -errno;
}

/* Returns only with an error. */
static int become_program(struct launch *launch, int *report) {
  const uv_process_options_t *options = launch->options;
  reset_signal_actions();
  if ((options->flags & UV_PROCESS_DETACHED || launch->on_terminal) && setsid() < 0)
    return -errno;
  int error = arrange_descriptors(launch, report);
  if (!error && launch->on_terminal)
    error = pty_session_begin(launch);
  if (!error && options->cwd)
    SET_UNINTERRUPTED(error, chdir(options->cwd));
  if (!error)
    error = change_user(options);
  if (error)
    return error;

  sigset_t none;
  sigemptyset(&none);
  (void)sigprocmask(SIG_SETMASK, &none, NULL);
  return launch_search(launch, execute, launch_environment(launch));
}

/* Such a child must not end before we have closed its terminal's slave. It waits to be told, over
 * the descriptor for its report, and so cannot come from vfork(). */
static bool waits_for_parent(const struct launch *launch) {
  return launch->on_terminal && pty_exit_discards_output();
}

static void close_slave_and_release_child(struct launch *launch, int report) {
  descriptor_close(launch->slots[STDIN_FILENO].child_end);
  launch->slots[STDIN_FILENO].child_end = -1;
  if (shutdown(report, SHUT_WR) < 0)
    (void)send(report, "", 1, MSG_NOSIGNAL);
}

/* Kept apart so that the child's variables lie below the frame that the parent resumes in. */
__attribute__((noinline, noreturn)) static void run_child(struct launch *launch, int report) {
  while (waits_for_parent(launch) && interrupted(read(report, &(char){0}, 1)))
    continue;
  int error = become_program(launch, &report);
  while (interrupted(write(report, &error, sizeof error)))
    continue;
  _exit(STATUS_NOT_STARTED);
}

__attribute__((noinline)) static pid_t create_child(struct launch *launch, int report) {
  /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
  pid_t pid = launch->needs_fork || waits_for_parent(launch) ? fork() : vfork();
  if (pid == 0)
    run_child(launch, report);
  /* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
  return (pid_t)count_of(pid);
}

/* The pipe closes empty on exec. Shared memory would not do, as emulators make vfork() a fork(). */
static pid_t await_exec(pid_t pid, int report) {
  int error;
  ssize_t count;
  SET_UNINTERRUPTED(count, read(report, &error, sizeof error));
  if (count != sizeof error)
    return pid;
  while (interrupted(waitpid(pid, NULL, 0)))
    continue;
  return error;
}

static pid_t launch_by_fork(struct launch *launch) {
  int report[2];
  int error = waits_for_parent(launch) ? descriptor_socket_pair(SOCK_STREAM, 0, report)
                                       : descriptor_pipe(report);
  if (error)
    return error;

  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pid_t pid = create_child(launch, report[1]);
  pthread_sigmask(SIG_SETMASK, &before, NULL);

  descriptor_close(report[1]);
  if (waits_for_parent(launch))
    close_slave_and_release_child(launch, report[0]);
  if (pid > 0)
    pid = await_exec(pid, report[0]);
  descriptor_close(report[0]);
  return pid;
}

pid_t launch_program(struct launch *launch) {
  pid_t pid = launch_by_spawn(launch);
  return pid > 0 ? pid : launch_by_fork(launch);
}
