/* A pool's queue and its workers.
 *
 * At most one worker is woken at a time, and it wakes the next only if work is left, so a burst of
 * short jobs costs few wake-ups. A worker decides what it will do next before it returns a job: by
 * the time the loop has the result, the pool already counts on that worker for the next job. */
#include "work/workers.h"

enum {
  LOCK_ATTEMPTS = 64,
  SPIN_NS = 50000, /* enough for a sleeping loop to wake and queue another job */
  SPIN_TURNS_PER_CLOCK_READ = 16,
  SPIN_LONGEST_BACKOFF = 255,
  SHORT_JOB_NS = 100000,
  SHORT_JOBS_TO_TRUST = 4,
};

static void worker_main(void *argument);

static bool is_lookup(const struct job *job) {
  return job->type == UV_GETADDRINFO || job->type == UV_GETNAMEINFO;
}

/* Lookups get half of the workers, so that a slow name server cannot starve file work. As with any
 * job, a blocked worker makes room for one more. */
static unsigned lookup_limit(const xuv_pool_t *pool) {
  unsigned half = (pool->size + 1) / 2;
  return pool->elastic ? SMALLER(half + pool->blocked, POOL_MOST_GROWN / 2) : half;
}

/* The job that may begin now, if any. Lookups beyond their share are set aside. */
static struct job *next_job(xuv_pool_t *pool) {
  if (pool->waiting == 0 || pool->running >= pool_limit(pool))
    return NULL;
  bool lookup_may_run = pool->lookups < lookup_limit(pool);
  if (lookup_may_run && !list_is_empty(&pool->held))
    return CONTAINER_OF(pool->held.next, struct job, link);
  while (!list_is_empty(&pool->queue)) {
    struct job *job = CONTAINER_OF(pool->queue.next, struct job, link);
    if (lookup_may_run || !is_lookup(job))
      return job;
    list_append(&pool->held, list_take(&pool->queue));
  }
  return NULL;
}

static void dequeue(xuv_pool_t *pool, struct job *job) {
  list_remove(&job->link);
  pool->waiting--;
  atomic_store_relaxed(&job->state, atomic_load_relaxed(&job->state) & ~(unsigned)JOB_CANCELABLE);
}

/* The lock is held for a few instructions: far less time than it takes to sleep on it. */
void pool_lock(xuv_pool_t *pool) {
  for (int left = pool->may_spin ? LOCK_ATTEMPTS : 0; left > 0; left--) {
    if (uv_mutex_trylock(&pool->lock) == 0)
      return;
    cpu_relax();
  }
  uv_mutex_lock(&pool->lock);
}

/* Whether the queue is left to a worker that is about to finish a short job. Waking another would
 * cost a busy loop a system call, and often its processor. If the job blocks after all, the next
 * submission, pool_hurry() or the monitor finds it overdue. */
static bool awaits_short_job(const xuv_pool_t *pool) {
  return pool->elastic && pool->loop_is_busy && pool->short_job_due > 0 &&
         uv_hrtime() < pool->short_job_due;
}

/* Threads that are retiring count, so that slow key destructors cannot pile them up. */
static bool needs_new_worker(xuv_pool_t *pool) {
  return pool->searching + pool->idle_permanent.count + pool->idle_extra.count == 0 &&
         next_job(pool) && pool->threads < (pool->elastic ? POOL_MOST_GROWN : pool->size) &&
         !awaits_short_job(pool);
}

static bool needs_sampling(const xuv_pool_t *pool) {
  return pool->waiting > 0 && pool->searching == 0 && pool->elastic;
}

static bool needs_new_monitor(const xuv_pool_t *pool) {
  return (needs_sampling(pool) || pool->idle_extra.count > 0) && pool->monitor == MONITOR_ABSENT &&
         !pool->stopping;
}

/* Begins and ends with the lock. */
static int start_worker(xuv_pool_t *pool) {
  uv_thread_t thread;
  pool->threads++;
  pool->starting++;
  pool->searching++;
  uv_mutex_unlock(&pool->lock);
  int error = thread_start_masked(&thread, WORKER_STACK_SIZE, worker_main, pool);
  pool_lock(pool);
  pool->starting--;
  if (error) {
    pool->threads--;
    pool->searching--;
  }
  uv_cond_broadcast(&pool->changed);
  return error;
}

/* Gives up the lock, and wakes a worker if one is needed. Permanent ones come first, so that the
 * extras stay idle and retire. True if a thread has to be started. */
static bool unlock_and_wake(xuv_pool_t *pool) {
  bool has_work = next_job(pool) != NULL;
  struct sleepers *idle = pool->idle_permanent.count ? &pool->idle_permanent : &pool->idle_extra;
  uv_sem_t *wake = NULL;
  if (has_work && pool->searching == 0 && idle->count > 0 && !awaits_short_job(pool)) {
    wake = sleepers_take(idle, pool->loop_is_busy);
    idle->fewest = SMALLER(idle->fewest, idle->count);
    pool->searching++;
  }
  if (pool->monitor == MONITOR_IDLE && needs_sampling(pool)) {
    pool->monitor = MONITOR_SAMPLING;
    uv_cond_broadcast(&pool->changed);
  }
  bool needs_thread = (has_work && needs_new_worker(pool)) || needs_new_monitor(pool);

  enum outlook outlook = pool->running < pool_limit(pool) ? OUTLOOK_FREE : OUTLOOK_FULL;
  if (has_work)
    outlook = OUTLOOK_WORK;
  else if (outlook == OUTLOOK_FREE && pool->spinning)
    outlook = OUTLOOK_READY;
  if (atomic_load_relaxed(&pool->outlook) != outlook)
    atomic_store_relaxed(&pool->outlook, outlook);
  uv_mutex_unlock(&pool->lock);
  if (wake)
    uv_sem_post(wake);
  return needs_thread;
}

/* After a failure, the threads that there are will come to the jobs. */
static void start_threads(xuv_pool_t *pool) {
  pool_lock(pool);
  if (needs_new_worker(pool))
    (void)start_worker(pool);
  if (needs_new_monitor(pool))
    monitor_start(pool);
  (void)unlock_and_wake(pool);
}

void pool_unlock(xuv_pool_t *pool) {
  if (UNLIKELY(unlock_and_wake(pool)))
    start_threads(pool);
}

/* A job is taken only once there is certain to be a worker for it. */
int pool_add(xuv_pool_t *pool, struct job *job, bool loop_is_busy) {
  int error = 0;
  pool_lock(pool);
  while (UNLIKELY(pool->threads <= pool->starting + pool->ending) && !error) {
    if (pool->starting > 0)
      uv_cond_wait(&pool->changed, &pool->lock);
    else
      error = start_worker(pool);
  }
  if (!error) {
    list_append(&pool->queue, &job->link);
    pool->waiting++;
    pool->loop_is_busy = loop_is_busy;
  }
  pool_unlock(pool);
  return error;
}

void pool_hurry(xuv_pool_t *pool) {
  if (atomic_load_relaxed(&pool->outlook) != OUTLOOK_WORK)
    return;
  pool_lock(pool);
  pool->loop_is_busy = false;
  pool_unlock(pool);
}

bool pool_withdraw(xuv_pool_t *pool, struct job *job) {
  pool_lock(pool);
  bool waits = atomic_load_relaxed(&job->state) & JOB_CANCELABLE;
  if (waits)
    dequeue(pool, job);
  pool_unlock(pool);
  return waits;
}

/* Makes the worker permanent if there are too few of those, or an extra if there are too many. */
static void assign_kind(xuv_pool_t *pool, struct worker *worker) {
  pool->permanent -= worker->permanent;
  worker->permanent = pool->permanent < pool->size;
  pool->permanent += worker->permanent;
}

static void wake_all(xuv_pool_t *pool, struct sleepers *idle) {
  for (idle->fewest = 0; idle->count > 0; pool->searching++)
    uv_sem_post(sleepers_take(idle, false));
}

/* Idle workers are woken to change their kind. Which of them a wake-up reaches does not matter. */
void pool_set_size(xuv_pool_t *pool, unsigned size) {
  pool->elastic = size == XUV_POOL_ELASTIC;
  pool->size = pool->elastic ? POOL_USUAL_SIZE : size;
  wake_all(pool, &pool->idle_permanent);
  wake_all(pool, &pool->idle_extra);
}

/* pool_unlock(), and the return of the worker's previous job, if any. A fork waits for that. */
static void unlock_and_return(xuv_pool_t *pool, struct worker *worker, struct job *finished) {
  atomic_store_relaxed(&worker->returning, finished != NULL);
  bool needs_thread = unlock_and_wake(pool);
  if (finished) {
    job_return(finished);
    atomic_store_explicit(&worker->returning, false, memory_order_release);
  }
  if (UNLIKELY(needs_thread))
    start_threads(pool);
}

/* Each of run(), spin() and rest() begins and ends with the lock, and returns `finished`. */

/* Gives `job`, or NULL if that was abandoned. */
static struct job *run(xuv_pool_t *pool, struct worker *worker, struct job *job,
                       struct job *finished) {
  bool lookup = is_lookup(job);
  dequeue(pool, job);
  pool->running++;
  pool->lookups += lookup;
  worker->job = job;
  worker->was_abandoned = false;
  worker->jobs_begun++;
  uint64_t due = job->type == UV_FS ? uv_hrtime() + SHORT_JOB_NS : 0;
  pool->short_job_due = pool->short_jobs == SHORT_JOBS_TO_TRUST ? due : 0;
  unlock_and_return(pool, worker, finished);

  atomic_store_relaxed(&worker->in_job, true);
  job_run(job, worker);
  atomic_store_relaxed(&worker->in_job, false);
  bool was_short = due > 0 && uv_hrtime() < due;

  pool_lock(pool);
  pool->short_jobs = was_short ? SMALLER(pool->short_jobs + 1, SHORT_JOBS_TO_TRUST) : 0;
  pool->short_job_due = 0;
  pool->running--;
  pool->lookups -= lookup;
  pool->blocked -= worker->blocked;
  pool->finished++;
  worker->blocked = false;
  worker->job = NULL;
  return worker->was_abandoned ? NULL : job;
}

static bool work_comes_soon(xuv_pool_t *pool) {
  uint64_t deadline = uv_hrtime() + SPIN_NS;
  do {
    for (int turn = 0; turn < SPIN_TURNS_PER_CLOCK_READ; turn++) {
      if (atomic_load_relaxed(&pool->outlook) == OUTLOOK_WORK)
        return true;
      cpu_relax();
    }
  } while (uv_hrtime() < deadline);
  return false;
}

/* Each miss doubles the number of chances passed up, so that sparse jobs pay next to nothing. */
static void spin(xuv_pool_t *pool, struct worker *worker, struct job *finished) {
  pool->searching++;
  pool->spinning = true;
  unlock_and_return(pool, worker, finished);
  bool paid = work_comes_soon(pool);
  pool_lock(pool);
  pool->spinning = false;
  pool->searching--;
  if (paid) {
    pool->spin_backoff /= 2;
  } else {
    pool->spin_skips = pool->spin_backoff;
    pool->spin_backoff = SMALLER(pool->spin_backoff * 2 + 1, SPIN_LONGEST_BACKOFF);
  }
}

/* False if the worker is to retire. */
static bool rest(xuv_pool_t *pool, struct worker *worker, struct job *finished) {
  assign_kind(pool, worker);
  struct sleepers *idle = worker->permanent ? &pool->idle_permanent : &pool->idle_extra;
  uv_sem_t *wake = idle->has_front ? &idle->others : &idle->front;
  idle->has_front = true;
  idle->count++;
  if (UNLIKELY(pool->stopping))
    uv_cond_broadcast(&pool->changed);
  unlock_and_return(pool, worker, finished);
  uv_sem_wait(wake);
  pool_lock(pool);
  if (idle->to_end > 0) {
    idle->to_end--;
    return false;
  }
  pool->searching--;
  return true;
}

static bool should_spin(xuv_pool_t *pool) {
  if (!pool->may_spin || pool->searching > 0)
    return false;
  if (pool->spin_skips == 0)
    return true;
  pool->spin_skips--;
  return false;
}

static void worker_main(void *argument) {
  xuv_pool_t *pool = argument;
  struct worker worker = {.thread = uv_thread_self(), .pool = pool};
  thread_settings_apply(&pool->settings);
  thread_settings_unmask(&pool->settings);
  uv_thread_setname("libuv-worker");
  thread_probe_self(&worker.probe);

  pool_lock(pool);
  list_append(&pool->workers, &worker.link);
  assign_kind(pool, &worker);
  pool->searching--;
  for (struct job *finished = NULL, *job;; finished = job) {
    job = next_job(pool);
    if (job)
      job = run(pool, &worker, job, finished);
    else if (finished && worker.permanent && should_spin(pool))
      spin(pool, &worker, finished);
    else if (!rest(pool, &worker, finished))
      break;
  }
  list_remove(&worker.link);
  pool->permanent -= worker.permanent;
  pool->retirement->threads[pool->retirement->count++] = worker.thread;
  uv_cond_broadcast(&pool->changed);
  uv_mutex_unlock(&pool->lock);
}
