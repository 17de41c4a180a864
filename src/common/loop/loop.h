/* A loop's state. It belongs to the loop's thread, except for the inbox. */
#ifndef XUV_LOOP_LOOP_H
#define XUV_LOOP_LOOP_H

#include "base/description.h"
#include "base/heap.h"
#include "base/list.h"
#include "loop/mail.h"
#include "seam/chaos.h"
#include "seam/observer.h"
#include "seam/poller.h"
#include "seam/simulator.h"
#include "xuv.h"

enum hook_kind {
  HOOK_IDLE,
  HOOK_PREPARE,
  HOOK_CHECK,
  HOOK_KINDS
};

/* State that a higher layer attaches to a loop on first use, by storing it in `parts`. */
enum loop_part_id {
  PART_HOST, /* of a simulated world */
  PART_OBSERVER,
  PART_WATCHDOG,
  PART_CHAOS,
  PART_TASKS,
  PART_POOL,
  PART_FS_RING,
  PART_FS_EVENTS,
  PART_TCP_RING,
  PART_FSEVENTS, /* macOS's stream, only while a directory is watched */
  PART_PROCESSES,
  PART_PTY_RELAYS,
  PART_SLEEP,
  PART_SUSPEND_ALARM,
  PART_SCOPES,
  PART_COUNT
};

struct loop_part {
  /* The loop is closing, with no handle or request left. Parts close last to first. */
  void (*close)(struct loop *loop, struct loop_part *part);
  /* uv_loop_fork() has reopened the poller. May be NULL. */
  int (*fork)(struct loop *loop, struct loop_part *part);
};

/* How scopes learn that a member is leaving. Its callback, if it has one, is next. */
struct scope_hooks {
  void (*handle_leaves)(uv_handle_t *handle);                     /* one with HANDLE_SCOPED */
  void (*request_left)(struct loop *loop, struct list *previous); /* any, with its old neighbour */
};

enum {
  TIMER_LINES = 251, /* a prime, so that round timeouts spread out */
  TIMERS_ADVANCED = 32,
};

struct timers {
  struct heap heap;
  struct list overflow; /* timers that the heap had no memory for */
  uint64_t starts;      /* orders equal deadlines */
  unsigned precise;     /* how many running timers need waits finer than a millisecond */
  unsigned sleepers;    /* how many count the machine's sleep, */
  /* and what is told before one of those is started */
  void (*on_sleeper_start)(struct loop *loop, uint64_t deadline);
  unsigned advanced_count;
  struct timer *advanced[TIMERS_ADVANCED]; /* may be due before their entries in the heap */
  struct timer *line_ends[TIMER_LINES];
};

struct tasks {
  struct list ticks;
  struct list microtasks;
  struct list immediates;
  struct member *members; /* all of those */
  size_t queued;
  xuv_drain_cb hook;
  void *hook_data;
  xuv_drain_rule rule;
  bool draining;
};

struct loop {
  uv_loop_t *public;
  struct observer *observer; /* NULL unless something is watching */
  const struct observer_hooks *observer_hooks;
  const struct chaos_hooks *chaos;   /* or NULL */
  const struct simulator *simulator; /* NULL unless it is a simulated host's */
  bool drain_wanted;                 /* a callback must be followed by tasks_drain() */
  bool clock_is_stale;               /* user code has run since `now` was read */
  bool closed;                       /* by a callback, so the outermost uv_run() frees it */
  bool wants_idle_time;
  bool wants_io_uring;  /* UV_LOOP_USE_IO_URING_SQPOLL */
  bool may_spin;        /* set by the pool: waiting busily for a job can pay */
  unsigned jobs;        /* kept by the pool: jobs that other threads will answer by mail */
  unsigned inline_jobs; /* file requests done on this thread, and awaiting their callback */
  unsigned depth;       /* calls of uv_run() in progress */

  /* Set by the pool, or NULL. Called when no mail is left to deliver, and when uv_run() returns. */
  void (*on_caught_up)(struct loop *loop);

  xuv_clock_mode clock;
  uint64_t now;             /* ns */
  uint64_t clock_offset;    /* how far virtual time has put `now` ahead of the OS's clock */
  unsigned polls_caught_up; /* counts the polls that left no event behind */
  struct tasks tasks;

  const struct scope_hooks *scope_hooks; /* NULL until it has a scope */
  struct list requests;
  struct list pending;  /* struct deferred, to run before the next wait */
  struct list trailing; /* struct deferred, to run when this iteration ends */
  struct list hooks[HOOK_KINDS];
  uv_handle_t *closing;  /* ready for their close callback, newest first */
  unsigned closing_held; /* closing handles that are not ready yet */

  struct mailbox mailbox;
  struct mail *signalled; /* async handles about to be called, newest first */
  uintptr_t asyncs_made;
  atomic_uint posts;      /* from xuv_post(), and not yet called */
  atomic_uint references; /* not 0 while xuv_loop_ref() keeps it alive */
  struct mail release;    /* from the last of those */

  struct {
    uint64_t iterations;
    uint64_t events;
    uint64_t events_waiting;
    uv_mutex_t idle_lock; /* any thread may ask for the idle time */
    uint64_t idle_time;
    uint64_t idle_since; /* 0 unless waiting */
  } metrics;

  struct {
    unsigned skips;   /* waits to go before spinning is tried again */
    unsigned backoff; /* what `skips` becomes after the next miss */
  } spin;

  const struct handle_kind *kinds[UV_HANDLE_TYPE_MAX]; /* of the handles made so far */
  /* For the requests whose subject only their own code can read, once one has been started. */
  void (*describers[UV_REQ_TYPE_MAX])(const uv_req_t *req, struct description *description);
  struct loop_part *parts[PART_COUNT];
  const struct provider *provider; /* of its sockets, or NULL for the OS */
  struct poller poller;
  struct io io;
  struct timers timers;
};

/* All of uv_loop_init() but the observer. */
int loop_open(uv_loop_t *public);

/* `given` if that is a simulated host's loop, else the loop of the host whose code is calling, else
 * NULL. `given` may be NULL. Until simulator_install() this is one test. */
struct loop *simulated_loop(const uv_loop_t *given);
void simulator_install(const struct simulator *simulator);

static inline struct loop *loop_of(const uv_loop_t *loop) {
  return loop->internal_fields;
}

static inline struct list *loop_handles(const struct loop *loop) {
  return (struct list *)&loop->public->handle_queue;
}

/* The loop's time as it would be after an update. */
static inline uint64_t clock_read(const struct loop *loop) {
  if (loop->clock == XUV_CLOCK_REAL)
    return uv_hrtime() + loop->clock_offset;
  return loop->simulator ? loop->simulator->now(loop) : loop->now;
}

/* The first check of a call that reaches what no world simulates. */
static inline int loop_check_real(const struct loop *loop) {
  return UNLIKELY(loop->simulator) ? UV_ENOTSUP : 0;
}

/* When a handle or request was made: the loop's time in ms, wrapped to a word. */
static inline uintptr_t loop_stamp(const struct loop *loop) {
  return (uintptr_t)(loop->now / NS_PER_MS);
}

/* For checked mode. `action` completes "the wrong thread tried to ...". */
static inline void loop_check_thread(struct loop *loop, const void *handle, const char *action) {
  if (UNLIKELY(loop->observer))
    loop->observer_hooks->check_thread(loop, handle, action);
}

static inline void loop_report_trouble(struct loop *loop, const void *handle, const char *what,
                                       int error) {
  if (loop->observer)
    loop->observer_hooks->trouble(loop, handle, what, error);
}

#endif
