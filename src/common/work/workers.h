/* The inside of a thread pool: a queue under a lock, the workers that serve it, and a monitor that
 * lets more of them run while some are blocked.
 *
 * The first workers, as many as the pool's size, are permanent. The others are extras, which the
 * monitor retires once they have gone unused for a while. The lock is never held across a system
 * call that may wait. */
#ifndef XUV_WORK_WORKERS_H
#define XUV_WORK_WORKERS_H

#include "base/variant.h"
#include "seam/thread.h"
#include "work/pool.h"

enum {
  POOL_USUAL_SIZE = 4,
  POOL_MOST_GROWN = 128,
  WORKER_STACK_SIZE = 8 << 20,
};

/* A job's state is these flags, and above them the id of its pool. */
enum {
  JOB_CANCELABLE = 1,
  JOB_CANCELED = 2,
  JOB_OBSERVED = 4,
  JOB_ELSEWHERE = 8, /* with the kernel or a parent process: a forked child will never get it */
  JOB_UNWANTED = 16, /* cancelled too late */
  JOB_POOL_SHIFT = 5,
};

/* A request as the pool sees it. */
struct job {
  void *data;
  UV__REQ_EXTRA
  uv_req_type type;
  struct list requests;
  uintptr_t born;
  union {
    struct list link;      /* while it waits */
    struct worker *worker; /* while it runs; NULL off the pool */
    struct mail mail;      /* once it is over */
  };
  atomic_uint state; /* changed under the pool's lock while the job is in the pool */
};
OVERLAY(job, uv_req_t)
SAME_FIELD(struct job, mail, struct request, mail);

/* What the monitor has seen of a worker's job. */
struct sample {
  unsigned job;           /* the worker's `jobs_begun` */
  uint64_t taken_at;      /* 0 until the monitor has seen this job */
  uint64_t cpu_time;      /* at `taken_at` */
  uint64_t busy_at;       /* the last sample that showed the worker using the processor */
  uint64_t stalled_since; /* that, or this job's first sample */
};

/* This lives on the worker's stack. */
struct worker {
  struct list link;
  uv_thread_t thread;
  struct thread_probe probe;
  xuv_pool_t *pool;
  struct job *job;                 /* NULL between jobs */
  bool is_detached, was_abandoned; /* see job_detach() */
  unsigned jobs_begun;
  bool permanent;
  bool blocked;          /* in this job, as far as the monitor can tell */
  atomic_bool in_job;    /* cleared before the worker asks for the lock again */
  atomic_bool returning; /* it has a finished job that is in neither the pool nor the loop's mail */
  struct sample sample;  /* the monitor's own, and not under the lock */
};

/* The idle workers of one kind: permanent, or extra. Unless the loop is busy, the one in the front
 * place is woken first, and takes that place again. So jobs that come one at a time stay with one
 * thread, on its own processor, where a single semaphore would take turns among them all. */
struct sleepers {
  uv_sem_t front, others;
  bool has_front;
  unsigned count;
  unsigned fewest; /* the lowest count since the monitor reset this */
  unsigned to_end; /* of those that have been woken, how many are to retire */
};

/* The workers that a retirement has ended, for it to join. */
struct retirement {
  unsigned count;
  uv_thread_t threads[POOL_MOST_GROWN];
};

/* What the pool would do next, published so that it can be read without the lock. */
enum outlook {
  OUTLOOK_FREE,  /* a new job would begin at once */
  OUTLOOK_READY, /* and a worker is spinning for it */
  OUTLOOK_FULL,  /* it would wait */
  OUTLOOK_WORK,  /* a job waits that a worker could begin */
};

enum monitor_state {
  MONITOR_ABSENT,
  MONITOR_IDLE,
  MONITOR_SAMPLING,
};

struct xuv_pool_s {
  struct loop_part part; /* shared by the loops that send their file work here */
  struct list link;      /* among all pools */
  unsigned id;
  atomic_uint users; /* such loops, and whatever else must not see the pool destroyed */
  bool may_spin;
  atomic_bool used;                /* by this process, so `settings` is filled in */
  struct thread_settings settings; /* of the thread that used the pool first */

  char apart[CACHE_LINE];
  uv_mutex_t lock; /* guards all that follows */
  struct list queue;
  struct list held; /* lookups that reached the front while they had their share of workers */
  unsigned waiting; /* jobs in both */
  unsigned running;
  unsigned lookups; /* how many of those are DNS */
  unsigned finished;
  unsigned size;
  unsigned blocked;
  unsigned threads;    /* workers, from before they start until they have been joined */
  unsigned starting;   /* those of them that may yet fail to start */
  unsigned ending;     /* those that have been told to retire, and may be running key destructors */
  unsigned permanent;  /* those that never retire */
  unsigned searching;  /* those that will look at the queue unprompted: spinning, new or woken */
  unsigned spin_skips; /* chances to spin that are to be passed up */
  unsigned spin_backoff;  /* what `spin_skips` became after the last miss */
  bool spinning;          /* one worker at most */
  unsigned short_jobs;    /* how many of the latest jobs, in a row, were short file calls */
  uint64_t short_job_due; /* when the job begun last should be over, if it is taken to be short */
  bool loop_is_busy; /* the one that submitted last, and it has not called pool_hurry() since */
  bool elastic;
  struct list workers; /* oldest first */
  struct sleepers idle_permanent;
  struct sleepers idle_extra;

  /* One thread at a time is the monitor: it alone samples workers and takes them off the list. */
  enum monitor_state monitor;
  unsigned monitor_threads; /* that one, and earlier ones that are still joining workers */
  unsigned stopping;        /* calls of monitor_stop() under way, during which none may start */
  bool has_last_monitor;
  uv_thread_t last_monitor; /* the one that ended last: each joins the one before it */
  struct retirement *retirement;
  uv_cond_t changed; /* for the monitor, and for whoever waits for threads to start or end */

  char before[CACHE_LINE];
  _Atomic(enum outlook) outlook;
  char after[CACHE_LINE];
};

/* Counts one sleeper as woken, and gives the semaphore that will wake it. For a busy loop they are
 * woken `in_turn`: if the front one shared the loop's processor, it would preempt the loop for
 * every job. */
static inline uv_sem_t *sleepers_take(struct sleepers *idle, bool in_turn) {
  idle->count--;
  if (!idle->has_front || (in_turn && idle->count > 0))
    return &idle->others;
  idle->has_front = false;
  return &idle->front;
}

/* How many jobs may run at once. */
static inline unsigned pool_limit(const xuv_pool_t *pool) {
  return pool->elastic ? SMALLER(pool->size + pool->blocked, POOL_MOST_GROWN) : pool->size;
}

/* job.c */

/* On a worker: the first does the work, the second queues the result for the job's loop. */
void job_run(struct job *job, struct worker *worker);
void job_return(struct job *job);

/* In a forked child: cancels those of the loop's jobs that are JOB_ELSEWHERE. */
void jobs_after_fork(struct loop *loop);

/* abandon.c */

/* Takes `job` from its worker, if that has detached from it. Takes the lock itself. */
bool pool_abandon(xuv_pool_t *pool, struct job *job);

/* workers.c */

void pool_lock(xuv_pool_t *pool);

/* Also acts on what has changed: wakes or starts a worker and the monitor, and publishes the
 * outlook. */
void pool_unlock(xuv_pool_t *pool);

/* These take the lock themselves. A loop that says it is busy calls pool_hurry() once it no longer
 * is. Withdrawing fails if the job can no longer be cancelled. */
int pool_add(xuv_pool_t *pool, struct job *job, bool loop_is_busy);
void pool_hurry(xuv_pool_t *pool);
bool pool_withdraw(xuv_pool_t *pool, struct job *job);

/* With the lock. The size may be XUV_POOL_ELASTIC. */
void pool_set_size(xuv_pool_t *pool, unsigned size);

/* monitor.c: these begin and end with the lock, and give it up in between */

void monitor_start(xuv_pool_t *pool);

/* Ends and joins every thread that is not in a job. Before that it can wait until the jobs are
 * over, or those left are reads and lookups that make no progress. */
void monitor_stop(xuv_pool_t *pool, bool await_jobs);

/* pools.c */

/* The pool for a job of this type, unless the caller has `chosen` one. NULL if the default pool
 * cannot be made. From then on the loop's jobs are dealt with after a fork. */
xuv_pool_t *pool_for(struct loop *loop, uv_req_type type, xuv_pool_t *chosen);

/* A pool for pool_for() to be given as `chosen`. */
xuv_pool_t *pool_of_lane(unsigned lane);

/* pool_withdraw() or pool_abandon() on the pool with this id, if it still exists. */
bool pools_take(unsigned id, struct job *job, bool (*take)(xuv_pool_t *pool, struct job *job));

#endif
