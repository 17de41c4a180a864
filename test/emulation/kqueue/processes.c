/* Processes as on macOS and FreeBSD:
 * - NOTE_EXIT comes a moment before waitid() finds the zombie;
 * - POSIX_SPAWN_CLOEXEC_DEFAULT closes every descriptor that no file action has made. */
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "manner.h"

#define ZOMBIE_DELAY (2 * KERNEL_MS)

enum {
  DELAYED_ROOM = 1024,
  TARGET_LIMIT = 1 << 16
};

/* Exits */

/* The delay begins when the zombie is first asked for, so that load cannot hide it. */
static struct delayed {
  pid_t pid;
  int64_t until;
} delayed[DELAYED_ROOM];

void processes_delay_zombie(pid_t pid) {
  if (delayed[pid % DELAYED_ROOM].pid != pid)
    delayed[pid % DELAYED_ROOM] = (struct delayed){pid, 0};
}

/* SIGCHLD follows the zombie. Once a handler may have seen it, there is no more hiding. */
static bool is_sigchld_handled(void) {
  struct sigaction action;
  sigset_t blocked;
  sigaction(SIGCHLD, NULL, &action);
  pthread_sigmask(SIG_BLOCK, NULL, &blocked);
  return action.sa_handler != SIG_DFL && !sigismember(&blocked, SIGCHLD);
}

static bool is_delayed(pid_t pid) {
  struct delayed *entry = &delayed[pid % DELAYED_ROOM];
  kernel_lock();
  if (entry->pid == pid && entry->until == 0)
    entry->until = kernel_now() + ZOMBIE_DELAY;
  bool result = entry->pid == pid && kernel_now() < entry->until;
  kernel_unlock();
  return (result && !is_sigchld_handled()) || terminals_hold_exit(pid);
}

int waitid(idtype_t idtype, id_t id, siginfo_t *infop, int options) {
  if (idtype != P_PID || !(options & WNOHANG) || !is_delayed((pid_t)id))
    return (int)syscall(SYS_waitid, idtype, id, infop, options, NULL);
  int result = (int)syscall(SYS_waitid, idtype, id, infop, options | WNOWAIT, NULL);
  memset(infop, 0, sizeof *infop);
  return result;
}

pid_t waitpid(pid_t pid, int *stat_loc, int options) {
  bool may_block = !(options & WNOHANG);
  if (pid > 0 && options == 0 &&
      syscall(SYS_waitid, P_PID, pid, &(siginfo_t){0}, WEXITED | WNOWAIT, NULL) != 0)
    return -1;
  while (pid > 0 && terminals_hold_exit(pid)) {
    if (!may_block)
      return 0;
    clock_nanosleep(CLOCK_MONOTONIC, 0, &(struct timespec){0, KERNEL_MS}, NULL);
  }
  return (pid_t)syscall(SYS_wait4, pid, stat_loc, options, NULL);
}

/* Spawning. The launcher has one set of attributes and actions at a time on each thread. */

static _Thread_local struct {
  bool closes_others;
  int end; /* above every target */
  unsigned char targets[TARGET_LIMIT / 8];
} plan;

static void note_target(int fd) {
  if (fd < 0 || fd >= TARGET_LIMIT)
    return;
  plan.targets[fd / 8] |= (unsigned char)(1 << fd % 8);
  if (fd >= plan.end)
    plan.end = fd + 1;
}

int posix_spawnattr_setflags(posix_spawnattr_t *attr, short flags) {
  memset(&plan, 0, sizeof plan);
  plan.closes_others = flags & POSIX_SPAWN_CLOEXEC_DEFAULT;
  return REAL(posix_spawnattr_setflags)(attr, (short)(flags & ~POSIX_SPAWN_CLOEXEC_DEFAULT));
}

int posix_spawn_file_actions_adddup2(posix_spawn_file_actions_t *actions, int fd, int newfd) {
  note_target(newfd);
  return REAL(posix_spawn_file_actions_adddup2)(actions, fd, newfd);
}

int posix_spawn_file_actions_addopen(posix_spawn_file_actions_t *actions, int fd, const char *path,
                                     int oflag, mode_t mode) {
  note_target(fd);
  return REAL(posix_spawn_file_actions_addopen)(actions, fd, path, oflag, mode);
}

static int close_others(posix_spawn_file_actions_t *actions) {
  int error = 0;
  for (int fd = 0; fd < plan.end && !error; fd++)
    if (!(plan.targets[fd / 8] & 1 << fd % 8))
      error = posix_spawn_file_actions_addclose(actions, fd);
  return error ? error : posix_spawn_file_actions_addclosefrom_np(actions, plan.end);
}

int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *file_actions,
                const posix_spawnattr_t *attrp, char *const argv[], char *const envp[]) {
  int error = plan.closes_others ? close_others((posix_spawn_file_actions_t *)file_actions) : 0;
  plan.closes_others = false; /* The actions now do it, if they are used again. */
  return error ? error : REAL(posix_spawn)(pid, path, file_actions, attrp, argv, envp);
}
