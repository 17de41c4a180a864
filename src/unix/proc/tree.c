/* The parent's side of a process tree: see keeper.h. */
#include "seam/tree.h"

#include "base/memory.h"
#include "loop/handle.h"
#include "proc/keeper.h"
#include "proc/pty.h"
#include "proc/reaper.h"
#include "unix.h"
#include "watcher.h"

#include <pthread.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

struct kept_tree {
  struct tree tree;
  uv_process_t *owner;
  struct watcher channel; /* its `fd` is -1 once the keeper has gone */
  struct mail mail;       /* reports the child's exit after the iteration's I/O */
  pid_t parent;           /* which a fork of this process is not */
  pid_t keeper;
  int word; /* the keeper's latest */
  size_t word_size;
  bool child_has_ended;
  int status;
  int signum;
};

/* Returns 0 with the word whole, UV_EOF or an error. */
static int read_word(struct kept_tree *self, int flags) {
  while (self->word_size < sizeof self->word) {
    ssize_t count;
    SET_UNINTERRUPTED(count, recv(self->channel.fd, (char *)&self->word + self->word_size,
                                  sizeof self->word - self->word_size, flags));
    if (count <= 0)
      return count == 0 || count == UV_ECONNRESET ? UV_EOF : (int)count;
    self->word_size += (size_t)count;
  }
  self->word_size = 0;
  return 0;
}

static int write_bytes(struct kept_tree *self, const void *bytes, size_t size) {
  ssize_t count;
  SET_UNINTERRUPTED(count, send(self->channel.fd, bytes, size, MSG_NOSIGNAL | MSG_DONTWAIT));
  return (int)SMALLER(count, 0);
}

/* Unless the channel has failed, the keeper is exiting already. */
static void reap_keeper(struct kept_tree *self) {
  bool is_ours = self->keeper > 0 && self->parent == getpid();
  if (is_ours)
    (void)shutdown(self->channel.fd, SHUT_WR);
  watcher_close(handle_loop(self->owner), &self->channel);
  while (is_ours && interrupted(waitpid(self->keeper, NULL, 0)))
    continue;
}

static void report_exit(struct loop *loop, struct mail *mail) {
  (void)loop;
  struct kept_tree *self = CONTAINER_OF(mail, struct kept_tree, mail);
  process_on_exit(self->owner, self->status, self->signum);
}

static void note_exit(struct kept_tree *self, int status, int signum) {
  self->child_has_ended = true;
  self->status = status;
  self->signum = signum;
  if (!handle_is_closing(self->owner))
    mail_post(handle_loop(self->owner), &self->mail);
}

static void on_channel_ready(struct loop *loop, struct watcher *watcher, unsigned events) {
  (void)loop, (void)events;
  struct kept_tree *self = CONTAINER_OF(watcher, struct kept_tree, channel);
  bool is_ours = self->parent == getpid();
  int error;
  while ((error = is_ours ? read_word(self, MSG_DONTWAIT) : UV_ECHILD) == 0)
    note_exit(self, LARGER(self->word, 0), LARGER(-self->word, 0));
  if (error == UV_EAGAIN)
    return;
  /* The keeper has been killed, and the child's group is all that can still be found. */
  if (!self->child_has_ended && error == UV_EOF)
    (void)kill(-self->owner->pid, SIGKILL);
  if (!self->child_has_ended)
    note_exit(self, error == UV_EOF ? 0 : error, error == UV_EOF ? SIGKILL : 0);
  reap_keeper(self);
  if (handle_is_closing(self->owner)) {
    handle_release(self->owner);
    memory_free(self);
  }
}

static int kill_tree(struct tree *tree, struct child *child, int signum) {
  (void)child;
  struct kept_tree *self = (struct kept_tree *)tree;
  if (signum < 0 || signum >= NSIG)
    return UV_EINVAL;
  /* An empty send finds out whether the keeper is there, and takes no room from a signal. */
  unsigned char byte = (unsigned char)signum;
  int error = self->channel.fd < 0 ? UV_EPIPE : write_bytes(self, &byte, signum > 0 ? 1 : 0);
  return error == UV_EPIPE || error == UV_ECONNRESET ? UV_ESRCH : error;
}

static void close_tree(struct tree *tree) {
  struct kept_tree *self = (struct kept_tree *)tree;
  mail_withdraw(handle_loop(self->owner), &self->mail);
  if (self->channel.fd >= 0 && self->parent == getpid() &&
      shutdown(self->channel.fd, SHUT_WR) == 0) {
    handle_hold(self->owner);
    return;
  }
  if (self->channel.fd >= 0)
    reap_keeper(self);
  memory_free(self);
}

static pid_t fork_keeper(struct kept_tree *self, struct launch *launch, const int ends[2]) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pid_t pid = (pid_t)count_of(fork());
  if (pid == 0) {
    descriptor_close(ends[0]);
    keeper_run(launch, ends[1], self->parent);
  }
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return pid;
}

static pid_t launch_by_keeper(struct launch *launch, void *context) {
  struct kept_tree *self = context;
  int ends[2];
  int error = descriptor_socket_pair(SOCK_STREAM, 0, ends);
  if (error)
    return error;
  self->channel.fd = ends[0];
  self->keeper = fork_keeper(self, launch, ends);
  descriptor_close(ends[1]);
  if (launch->on_terminal && pty_exit_discards_output()) {
    descriptor_close(launch->slots[STDIN_FILENO].child_end);
    launch->slots[STDIN_FILENO].child_end = -1;
  }
  error = self->keeper < 0 ? self->keeper : write_bytes(self, "", 1);
  if (!error)
    error = read_word(self, 0);
  if (!error && self->word > 0)
    return self->word;
  reap_keeper(self);
  if (error)
    return error == UV_EOF || error == UV_EPIPE ? UV_ECHILD : error;
  return self->word;
}

/* The record of the child only holds its terminal: the keeper, not the reaper, tells of its end. */
int tree_spawn(uv_process_t *owner, const uv_process_options_t *options,
               const xuv_pty_options_t *pty, struct child **result) {
  struct kept_tree *self = memory_allocate(sizeof *self);
  if (!self)
    return UV_ENOMEM;
  *self = (struct kept_tree){.tree = {kill_tree, close_tree},
                             .owner = owner,
                             .mail.deliver = report_exit,
                             .parent = getpid()};
  watcher_init(&self->channel, -1, on_channel_ready);
  int error = launch_child(owner, options, pty, launch_by_keeper, self, result);
  if (error) {
    memory_free(self);
    return error;
  }
  watcher_start(handle_loop(owner), &self->channel, IO_READ);
  process_set_tree(owner, &self->tree);
  return 0;
}
