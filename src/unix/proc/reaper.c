/* A loop's children, from their start to the report of their exit.
 *
 * The kernel's exit queue names the child that ended, so the cost is the same among any number.
 * A child that cannot join it is looked for at each SIGCHLD, and by a slow sweep in case other
 * code has blocked or taken over that signal. Where the signal is the program's, the sweep starts
 * fast and slows down. Only our own children are ever reaped. */
#include "proc/reaper.h"
#include "base/memory.h"
#include "loop/timer.h"
#include "proc/signal.h"
#include "seam/child.h"
#include "unix.h"
#include "watcher.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum {
  FIRST_SWEEP_MS = 1,
  SWEEP_MS = 250,
  GRACE_MS = 100,
  /* The queue and its entries take descriptors only from the lowest part of what is allowed. */
  DESCRIPTOR_SHARE = 4
};

struct reaper {
  struct loop_part part;
  struct loop *loop;
  struct list children[CHILD_STATES];
  struct watcher queue; /* open only while it has entries */
  uv_signal_t sigchld;
  uv_timer_t sweep;
  uv_timer_t grace;
  struct mail mail;
  bool is_mailed;
};

static struct reaper *reaper_of(const struct loop *loop) {
  return (struct reaper *)loop->parts[PART_PROCESSES];
}

static struct child *child_at(struct list *link) {
  return CONTAINER_OF(link, struct child, link);
}

static struct child *first_child(struct reaper *reaper, enum child_state state) {
  struct list *children = &reaper->children[state];
  return list_is_empty(children) ? NULL : child_at(children->next);
}

static void close_entry(struct child *child) {
  if (child->entry.fd >= 0)
    descriptor_close(child->entry.fd);
  child->entry.fd = -1;
}

static void set_state(struct reaper *reaper, struct child *child, enum child_state state) {
  if (child->state == CHILD_QUEUED)
    exit_queue_remove(reaper->queue.fd, &child->entry);
  if (state != CHILD_QUEUED)
    close_entry(child);
  child->state = state;
  list_remove(&child->link);
  list_append(&reaper->children[state], &child->link);
}

/* A loop with no children holds no descriptor, signal or timer for them. */
static void release_unused(struct reaper *reaper) {
  if (!first_child(reaper, CHILD_QUEUED))
    watcher_close(reaper->loop, &reaper->queue);
  if (!first_child(reaper, CHILD_UNQUEUED)) {
    uv_signal_stop(&reaper->sigchld);
    uv_timer_stop(&reaper->sweep);
  }
  if (!first_child(reaper, CHILD_LOST))
    uv_timer_stop(&reaper->grace);
}

static void report_ended(struct reaper *reaper) {
  for (struct child *child; (child = first_child(reaper, CHILD_ENDED));)
    process_on_exit(child->owner, child->status, child->signum);
}

/* Children that other code reaped */

static void on_grace_over(uv_timer_t *timer) {
  struct reaper *reaper = CONTAINER_OF(timer, struct reaper, grace);
  for (struct child *child; (child = first_child(reaper, CHILD_LOST));) {
    uint64_t waited = uv_now(timer->loop) - child->lost_at;
    if (waited < GRACE_MS) {
      uv_timer_start(timer, on_grace_over, GRACE_MS - waited, 0);
      break;
    }
    set_state(reaper, child, CHILD_ENDED);
  }
  report_ended(reaper);
}

static void mark_reaped_elsewhere(struct reaper *reaper, struct child *child) {
  set_state(reaper, child, CHILD_LOST);
  child->lost_at = uv_now(reaper->loop->public);
  if (!handle_is_active(&reaper->grace))
    uv_timer_start(&reaper->grace, on_grace_over, GRACE_MS, 0);
}

/* Polling children */

/* Leaves `si_pid` 0 if no such child has ended. */
static int wait_for_exit(idtype_t type, pid_t pid, int flags, siginfo_t *details) {
  memset(details, 0, sizeof *details);
  RETURN_UNINTERRUPTED(waitid(type, (id_t)pid, details, WEXITED | WNOHANG | flags));
}

static bool has_ended(const struct child *child) {
  siginfo_t details;
  return wait_for_exit(P_PID, child->entry.pid, WNOWAIT, &details) != 0 || details.si_pid;
}

/* Takes the child's status if it has ended, and says whether it has. */
static bool try_reap(struct reaper *reaper, struct child *child) {
  siginfo_t details;
  pid_t pid = child->entry.pid;
  if (wait_for_exit(P_PID, pid, child->only_watched ? WNOWAIT : 0, &details) == 0) {
    /* A stop is reported unasked to a tracer, and on macOS. */
    if (!details.si_pid || details.si_code == CLD_STOPPED || details.si_code == CLD_TRAPPED)
      return false;
    bool exited = details.si_code == CLD_EXITED;
    child->status = exited ? details.si_status & 0xff : 0;
    child->signum = exited ? 0 : details.si_status;
  } else if (!child->only_watched) {
    mark_reaped_elsewhere(reaper, child);
    return true;
  } else if (child->state != CHILD_QUEUED && uv_kill(pid, 0) != UV_ESRCH) {
    return false;
  }
  set_state(reaper, child, CHILD_ENDED);
  return true;
}

static void reap_every_unqueued(struct reaper *reaper) {
  struct list *head = &reaper->children[CHILD_UNQUEUED];
  for (struct list *link = head->next, *next; link != head; link = next) {
    next = link->next;
    try_reap(reaper, child_at(link));
  }
}

static bool reap_unqueued_by_id(struct reaper *reaper, pid_t pid) {
  LIST_EACH(link, &reaper->children[CHILD_UNQUEUED]) {
    if (child_at(link)->entry.pid == pid)
      return try_reap(reaper, child_at(link));
  }
  return false;
}

/* Peeks at the next zombie rather than polling each child, until that zombie is not ours. */
static void reap_unqueued(struct reaper *reaper) {
  while (first_child(reaper, CHILD_UNQUEUED)) {
    siginfo_t next;
    int error = wait_for_exit(P_ALL, 0, WNOWAIT, &next);
    if (!error && !next.si_pid)
      return;
    if (error || !reap_unqueued_by_id(reaper, next.si_pid)) {
      reap_every_unqueued(reaper);
      return;
    }
  }
}

static void deliver(struct loop *loop, struct mail *mail) {
  CONTAINER_OF(mail, struct reaper, mail)->is_mailed = false;
  reaper_collect(loop);
}

static void collect_after_io(struct reaper *reaper) {
  if (!reaper->is_mailed)
    mail_post(reaper->loop, &reaper->mail);
  reaper->is_mailed = true;
}

static void on_queue_ready(struct loop *loop, struct watcher *watcher, unsigned events) {
  (void)watcher, (void)events;
  collect_after_io(reaper_of(loop));
}

static void on_sweep(uv_timer_t *timer) {
  struct reaper *reaper = CONTAINER_OF(timer, struct reaper, sweep);
  uint64_t interval = SMALLER(2 * uv_timer_get_repeat(timer), SWEEP_MS);
  uv_timer_start(timer, on_sweep, interval, interval);
  reap_every_unqueued(reaper);
  if (first_child(reaper, CHILD_ENDED))
    collect_after_io(reaper);
}

static void await_unqueued(struct reaper *reaper, struct child *child) {
  set_state(reaper, child, CHILD_UNQUEUED);
  /* It needs no callback: reaper_collect() comes before that of any SIGCHLD handle. */
  if (!child->only_watched && exit_queue_may_use_sigchld())
    (void)uv_signal_start(&reaper->sigchld, NULL, SIGCHLD);
  uint64_t interval = exit_queue_may_use_sigchld() ? SWEEP_MS : FIRST_SWEEP_MS;
  if (!handle_is_active(&reaper->sweep) || uv_timer_get_repeat(&reaper->sweep) > interval)
    uv_timer_start(&reaper->sweep, on_sweep, interval, interval);
  /* The signal may have come and gone. Only look: whoever closes the handle now keeps the child. */
  if (child->only_watched ? try_reap(reaper, child) : has_ended(child))
    collect_after_io(reaper);
}

static struct child *next_queued_exit(struct reaper *reaper) {
  struct exit_entry *entry = reaper->queue.fd < 0 ? NULL : exit_queue_next(reaper->queue.fd);
  return entry ? CONTAINER_OF(entry, struct child, entry) : NULL;
}

void reaper_collect(struct loop *loop) {
  struct reaper *reaper = reaper_of(loop);
  if (!reaper)
    return;
  /* The queue can be ahead of the status: on macOS, and while a debugger holds the child. */
  for (struct child *child; (child = next_queued_exit(reaper));)
    if (!try_reap(reaper, child))
      await_unqueued(reaper, child);
  reap_unqueued(reaper);
  report_ended(reaper);
}

/* Adopting children */

static bool is_within_descriptor_budget(int fd) {
  struct rlimit limit;
  return fd < 0 ||
         (getrlimit(RLIMIT_NOFILE, &limit) == 0 && (rlim_t)fd < limit.rlim_cur / DESCRIPTOR_SHARE);
}

static bool enqueue(struct reaper *reaper, struct child *child) {
  if (reaper->queue.fd < 0) {
    int queue = exit_queue_open();
    if (queue < 0)
      return false;
    reaper->queue.fd = queue;
  }
  if (exit_queue_add(reaper->queue.fd, &child->entry) != 0)
    return false;
  set_state(reaper, child, CHILD_QUEUED);
  watcher_start(reaper->loop, &reaper->queue, IO_READ);
  return child->only_watched || is_within_descriptor_budget(child->entry.fd);
}

void reaper_adopt(struct child *child) {
  struct reaper *reaper = reaper_of(handle_loop(child->owner));
  child->entry.pid = child->owner->pid;
  child->entry.shared = child->only_watched;
  if (!enqueue(reaper, child))
    await_unqueued(reaper, child);
  release_unused(reaper);
}

/* The queue is the parent's: leave its entries alone, and begin another. */
static int on_fork(struct loop *loop, struct loop_part *part) {
  struct reaper *reaper = (struct reaper *)part;
  struct list inherited;
  list_move(&reaper->children[CHILD_QUEUED], &inherited);
  if (reaper->queue.fd >= 0) {
    watcher_drop(loop, &reaper->queue);
    exit_queue_disown(reaper->queue.fd);
    reaper->queue.fd = -1;
  }
  LIST_EACH(link, &inherited) {
    struct child *child = child_at(link);
    if (child->entry.fd >= 0)
      exit_queue_disown(child->entry.fd);
    child->entry.fd = -1;
    child->state = CHILD_NEW;
  }
  for (struct list *link; (link = list_take(&inherited));)
    reaper_adopt(child_at(link));
  return 0;
}

static void on_loop_close(struct loop *loop, struct loop_part *part) {
  struct reaper *reaper = (struct reaper *)part;
  signal_destroy_internal(&reaper->sigchld);
  mail_withdraw(loop, &reaper->mail);
  memory_free(reaper);
}

static bool attach_reaper(struct loop *loop) {
  struct reaper *reaper = memory_allocate_zeroed(1, sizeof *reaper);
  if (!reaper)
    return false;
  reaper->part = (struct loop_part){on_loop_close, on_fork};
  reaper->loop = loop;
  reaper->mail.deliver = deliver;
  for (int state = 0; state < CHILD_STATES; state++)
    list_init(&reaper->children[state]);
  watcher_init(&reaper->queue, -1, on_queue_ready);
  signal_init_internal(loop->public, &reaper->sigchld);
  timer_init_internal(loop->public, &reaper->sweep);
  timer_init_internal(loop->public, &reaper->grace);
  loop->parts[PART_PROCESSES] = &reaper->part;
  return true;
}

struct child *reaper_new_child(uv_process_t *owner) {
  struct loop *loop = handle_loop(owner);
  struct child *child =
      reaper_of(loop) || attach_reaper(loop) ? memory_allocate(sizeof *child) : NULL;
  if (!child)
    return NULL;
  *child = (struct child){.owner = owner, .entry.fd = -1, .terminal = -1, .status = UV_ECHILD};
  list_init(&child->link);
  return child;
}

void child_release(struct child *child) {
  struct reaper *reaper = reaper_of(handle_loop(child->owner));
  set_state(reaper, child, CHILD_ENDED);
  list_remove(&child->link);
  if (child->terminal >= 0)
    descriptor_close(child->terminal);
  memory_free(child);
  release_unused(reaper);
}
