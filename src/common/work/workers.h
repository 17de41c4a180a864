/* The inside of a thread pool: a queue under a lock, the workers that serve it, and a monitor that
 * lets more of them run while some are blocked. */
#ifndef XUV_WORK_WORKERS_H
#define XUV_WORK_WORKERS_H

#include "seam/thread.h"
#include "work/pool.h"

enum {
  POOL_USUAL_SIZE = 4,
  POOL_MOST_GROWN = 128,
};

/* A job's state is these flags, and above them the id of its pool. */
enum {
  JOB_CANCELABLE = 1,
  JOB_CANCELED = 2,
  JOB_OBSERVED = 4,
  JOB_POOL_SHIFT = 3,
};

/* A request as the pool sees it. */
struct job {
  void *data;
  uv_req_type type;
  struct list requests;
  uintptr_t born;
  union {
    struct list link; /* while it waits */
    struct mail mail; /* once it is over */
  };
  atomic_uint state; /* changed under the pool's lock while the job is in the pool */
};
OVERLAY(job, uv_req_t)
SAME_FIELD(struct job, mail, struct request, mail);

/* A pool's thread. This lives on that thread's stack. */
struct worker {
  struct list link;
  uv_thread_t thread;
  struct thread_probe probe;
  struct job *job;        /* NULL between jobs */
  atomic_bool in_job;     /* cleared before the worker asks for the lock again */
  bool blocked;           /* in this job, as far as the monitor can tell */
  uint64_t sampled_at;    /* 0 until the monitor has seen this job */
  uint64_t cpu_time;      /* at `sampled_at` */
  uint64_t busy_at;       /* the last sample that showed the worker at work */
  uint64_t stalled_since; /* that, or this job's first sample */
};

/* What the pool would do next, published so that it can be read without the lock. */
enum outlook {
  OUTLOOK_FREE, /* a new job would begin at once */
  OUTLOOK_FULL, /* it would wait */
  OUTLOOK_WORK, /* a job is there for the taking */
};

enum monitor_state {
  MONITOR_ABSENT,
  MONITOR_PARKED,
  MONITOR_TICKING,
};

struct xuv_pool_s {
  struct loop_part part; /* shared by the loops that send their file work here */
  struct list link;      /* among all pools */
  unsigned id;
  atomic_uint users; /* such loops, and whatever else must not see the pool destroyed */
  bool may_spin;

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
  unsigned threads;
  unsigned searching; /* workers that will look at the queue unprompted: spinning, or just woken */
  unsigned sleeping;
  unsigned spin_skips;   /* chances to spin that are to be passed up */
  unsigned spin_backoff; /* what `spin_skips` became after the last miss */
  bool elastic;
  bool dismissing; /* idle threads are to end */
  bool has_retired;
  enum monitor_state monitor;
  struct list workers;
  uv_thread_t retired; /* the thread that ended last: each joins the one before it */
  uv_sem_t wake;       /* for sleeping workers */
  uv_cond_t changed;   /* for the monitor, and for whoever waits for threads to end */

  char before[CACHE_LINE];
  _Atomic(enum outlook) outlook;
  char after[CACHE_LINE];
};

/* How many jobs may run at once. */
static inline unsigned pool_limit(const xuv_pool_t *pool) {
  return pool->elastic ? SMALLER(pool->size + pool->blocked, POOL_MOST_GROWN) : pool->size;
}

/* job.c */

struct loop *job_loop(const struct job *job);

/* On a worker: does the work, and sends the job home. */
void job_run(struct job *job);
void job_return(struct job *job);

/* On the loop's thread, for a job that has left the pool without running to its end. */
void job_cancel(struct job *job);

/* workers.c */

void pool_lock(xuv_pool_t *pool);

/* Also acts on what has changed: calls a worker or the monitor, and publishes the outlook. */
void pool_unlock(xuv_pool_t *pool);

/* These two take the lock themselves. The second fails if the job can no longer be cancelled. */
int pool_add(xuv_pool_t *pool, struct job *job);
bool pool_withdraw(xuv_pool_t *pool, struct job *job);

/* With the lock: makes each sleeping worker consider whether it is still wanted. */
void pool_wake_all(xuv_pool_t *pool);

/* The last act of a pool's thread. Gives up the lock, and sends `finished`, if any, home. */
void pool_retire(xuv_pool_t *pool, struct job *finished);

/* monitor.c: these need the lock */

/* Jobs wait for a worker that may be blocked. */
void monitor_alert(xuv_pool_t *pool);

/* Waits until the jobs are over, or those left are file and DNS calls that get nowhere. */
void monitor_await_jobs(xuv_pool_t *pool);

/* pools.c */

/* The default pool, and the one for the loop's file work. NULL if it cannot be made. Either call
 * has the loop told of a fork. */
xuv_pool_t *pool_for_work(struct loop *loop);
xuv_pool_t *pool_for_files(struct loop *loop);

/* pool_withdraw() from the pool with this id, if it still exists. */
bool pools_withdraw(unsigned id, struct job *job);

#endif
