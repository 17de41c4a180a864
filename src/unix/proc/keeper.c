/* The keeper's side of a process tree.
 *
 * Where it cannot adopt orphans, the tree is the child's process group. The child then stays
 * unreaped to the end, so that no other group can take its number. */
#include "proc/keeper.h"

#include "seam/thread.h"
#include "unix.h"

#include <signal.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/wait.h>

enum {
  CHANNEL = 0,
  KILL_AGAIN_MS = 10,
  /* A fork of the parent has a copy of its end of the channel, and so can hide its death. */
  LOOK_FOR_PARENT_MS = 500
};

struct keeper {
  int channel;
  pid_t child;
  bool adopts;
  bool child_has_ended;
};

static void send_word(const struct keeper *keeper, int word) {
  for (size_t done = 0; done < sizeof word;) {
    ssize_t count = send(keeper->channel, (char *)&word + done, sizeof word - done, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR && errno != ENOMEM && errno != ENOBUFS) {
      (void)shutdown(keeper->channel, SHUT_RDWR); /* so that neither side waits for the other */
      return;
    }
    done += (size_t)LARGER(count, 0);
  }
}

/* The next byte, or -1 at the end. */
static int receive_byte(const struct keeper *keeper) {
  unsigned char byte;
  ssize_t count;
  SET_UNINTERRUPTED(count, recv(keeper->channel, &byte, 1, 0));
  return count == 1 ? byte : -1;
}

static void on_sigchld(int signum) {
  (void)signum;
}

/* Waits for a SIGCHLD, for `ms`, or if `listens` for the channel. Says whether that is ready. */
static bool await_event(bool listens, long ms) {
  struct timespec timeout = {0, ms * 1000000};
  sigset_t others;
  fd_set readable;
  sigfillset(&others);
  sigdelset(&others, SIGCHLD);
  FD_ZERO(&readable);
  FD_SET(CHANNEL, &readable);
  return pselect(listens ? CHANNEL + 1 : 0, &readable, NULL, NULL, &timeout, &others) > 0;
}

/* Reaps what has ended, and exits if nothing is left. */
static void collect(struct keeper *keeper) {
  while (keeper->adopts || !keeper->child_has_ended) {
    siginfo_t details;
    memset(&details, 0, sizeof details);
    int error =
        status_of(waitid(P_ALL, 0, &details, WEXITED | WNOHANG | (keeper->adopts ? 0 : WNOWAIT)));
    if (error == UV_EINTR)
      continue;
    if (error && keeper->child_has_ended)
      _exit(0);
    /* A stop is reported unasked to a tracer, and on macOS. */
    if (!details.si_pid || details.si_code == CLD_STOPPED || details.si_code == CLD_TRAPPED)
      return;
    if (details.si_pid == keeper->child && !keeper->child_has_ended) {
      keeper->child_has_ended = true;
      send_word(keeper,
                details.si_code == CLD_EXITED ? details.si_status & 0xff : -details.si_status);
    }
  }
}

/* Returns whether a child of the keeper got the signal. */
static bool signal_tree(const struct keeper *keeper, int signum) {
  int result = keeper->adopts ? descendants_signal(keeper->child, signum) : UV_ENOTSUP;
  if (result >= 0 || (keeper->adopts && keeper->child_has_ended))
    return result > 0;
  (void)kill(-keeper->child, signum);
  return !keeper->child_has_ended && kill(keeper->child, 0) == 0;
}

/* Each round finds the processes that were started or orphaned during the last. */
static _Noreturn void end_tree(struct keeper *keeper) {
  while (signal_tree(keeper, SIGKILL)) {
    (void)await_event(false, KILL_AGAIN_MS);
    collect(keeper);
  }
  (void)waitpid(keeper->child, NULL, WNOHANG);
  _exit(0);
}

/* Each of the two gets a session of its own: the keeper, so that a signal to the parent's group
 * spares it. */
static pid_t start_child(struct keeper *keeper, const struct launch *given) {
  struct sigaction action = {.sa_flags = SA_NOCLDSTOP};
  action.sa_handler = on_sigchld;
  (void)sigaction(SIGCHLD, &action, NULL);
  if (setsid() < 0)
    return -errno;
  keeper->adopts = descendants_adopt();
  uv_process_options_t options = *given->options;
  struct launch launch = *given;
  options.flags |= UV_PROCESS_DETACHED;
  launch.options = &options;
  return launch_program(&launch);
}

/* The keeper must not hold the parent's sockets, locks or folder. */
static int release_inherited(struct keeper *keeper) {
  int result;
  SET_UNINTERRUPTED(result, dup2(keeper->channel, CHANNEL));
  if (result < 0)
    return result;
  keeper->channel = CHANNEL;
  descriptors_close_from(CHANNEL + 1);
  SET_UNINTERRUPTED(result, chdir("/"));
  (void)thread_set_name("xuv-keeper"); /* for one who kills the parent by name */
  return 0;
}

void keeper_run(struct launch *launch, int channel, pid_t parent) {
  struct keeper keeper = {.channel = channel};
  if (receive_byte(&keeper) < 0)
    _exit(0);
  keeper.child = start_child(&keeper, launch);
  int error = keeper.child < 0 ? keeper.child : release_inherited(&keeper);
  send_word(&keeper, error ? error : keeper.child);
  if (keeper.child < 0)
    _exit(0);
  while (!error && getppid() == parent) {
    collect(&keeper);
    int signum = await_event(true, LOOK_FOR_PARENT_MS) ? receive_byte(&keeper) : 0;
    /* A process that is being forked may miss one round, and must not outlive a SIGKILL. */
    if (signum < 0 || signum == SIGKILL)
      break;
    if (signum > 0)
      (void)signal_tree(&keeper, signum);
  }
  end_tree(&keeper);
}
