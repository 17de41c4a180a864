/* Learning that processes have ended, and how. */
#ifndef XUV_UNIX_PROC_REAPER_H
#define XUV_UNIX_PROC_REAPER_H

#include "loop/loop.h"
#include "proc/exit_queue.h"

enum child_state {
  CHILD_NEW,
  CHILD_QUEUED,   /* the exit queue will tell */
  CHILD_UNQUEUED, /* SIGCHLD or a sweep will */
  CHILD_LOST,     /* reaped by other code, which is given a moment to close the handle */
  CHILD_ENDED,
  CHILD_STATES
};

struct child {
  uv_process_t *owner;
  struct list link; /* among those in the same state */
  enum child_state state;
  bool only_watched; /* not ours to reap */
  struct exit_entry entry;
  int terminal; /* the master of its pseudo-terminal, or -1 */
  int status;
  int signum;
  uint64_t lost_at; /* ms */
};

/* Does all that can fail before the process is started. NULL without memory. */
struct child *reaper_new_child(uv_process_t *owner);

/* Awaits the process that the owner's `pid` names. */
void reaper_adopt(struct child *child);

/* Reports the exits that the kernel has queued, and any that a SIGCHLD could stand for. */
void reaper_collect(struct loop *loop);

#endif
