/* A pool's queue and its workers.
 *
 * At most one worker is called at a time, and it calls the next only if work is left, so a burst
 * of short jobs costs few wake-ups. A worker settles what it will do next before it sends a job
 * home: by the time the loop hears, the pool already counts on that worker for the next job. */
#include "work/workers.h"

enum {
  WORKER_STACK_SIZE = 8 << 20,
  LOCK_ATTEMPTS = 64,
  SPIN_NS = 50000, /* enough for a sleeping loop to wake and queue another job */
  SPIN_TURNS_PER_CLOCK_READ = 16,
  SPIN_LONGEST_BACKOFF = 255,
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

static int start_worker(xuv_pool_t *pool) {
  uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE, WORKER_STACK_SIZE};
  uv_thread_t thread;
  int error = uv_thread_create_ex(&thread, &options, worker_main, pool);
  if (!error) {
    pool->threads++;
    pool->searching++;
  }
  return error;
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

void pool_unlock(xuv_pool_t *pool) {
  bool has_work = next_job(pool) != NULL;
  bool wake = has_work && pool->searching == 0 && pool->sleeping > 0;
  if (wake) {
    pool->sleeping--;
    pool->searching++;
  } else if (has_work && pool->searching == 0) {
    start_worker(pool); /* failing that, the threads that there are will come to the job */
  }
  if (pool->waiting > 0 && pool->searching == 0 && pool->elastic)
    monitor_alert(pool);

  enum outlook outlook = pool->running < pool_limit(pool) ? OUTLOOK_FREE : OUTLOOK_FULL;
  if (has_work)
    outlook = OUTLOOK_WORK;
  if (atomic_load_relaxed(&pool->outlook) != outlook)
    atomic_store_relaxed(&pool->outlook, outlook);
  uv_mutex_unlock(&pool->lock);
  if (wake)
    uv_sem_post(&pool->wake);
}

int pool_add(xuv_pool_t *pool, struct job *job) {
  pool_lock(pool);
  int error = pool->threads == 0 ? start_worker(pool) : 0;
  if (!error) {
    list_append(&pool->queue, &job->link);
    pool->waiting++;
  }
  pool_unlock(pool);
  return error;
}

bool pool_withdraw(xuv_pool_t *pool, struct job *job) {
  pool_lock(pool);
  bool waits = atomic_load_relaxed(&job->state) & JOB_CANCELABLE;
  if (waits)
    dequeue(pool, job);
  pool_unlock(pool);
  return waits;
}

void pool_wake_all(xuv_pool_t *pool) {
  for (; pool->sleeping > 0; pool->sleeping--, pool->searching++)
    uv_sem_post(&pool->wake);
}

void pool_retire(xuv_pool_t *pool, struct job *finished) {
  uv_thread_t before = pool->retired;
  bool must_join = pool->has_retired;
  pool->retired = uv_thread_self();
  pool->has_retired = true;
  uv_cond_broadcast(&pool->changed);
  pool_unlock(pool);
  if (finished)
    job_return(finished);
  if (must_join)
    uv_thread_join(&before);
}

/* Each of the next three begins and ends with the lock. Once it has given that up, it sends home
 * `finished`, the worker's previous job, unless that is NULL. */

static void unlock_and_return(xuv_pool_t *pool, struct job *finished) {
  pool_unlock(pool);
  if (finished)
    job_return(finished);
}

static void run(xuv_pool_t *pool, struct worker *worker, struct job *job, struct job *finished) {
  bool lookup = is_lookup(job);
  dequeue(pool, job);
  pool->running++;
  pool->lookups += lookup;
  worker->job = job;
  worker->sampled_at = 0;
  atomic_store_relaxed(&worker->in_job, true);
  unlock_and_return(pool, finished);

  job_run(job);

  atomic_store_relaxed(&worker->in_job, false);
  pool_lock(pool);
  pool->running--;
  pool->lookups -= lookup;
  pool->blocked -= worker->blocked;
  pool->finished++;
  worker->blocked = false;
  worker->job = NULL;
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
static void spin(xuv_pool_t *pool, struct job *finished) {
  pool->searching++;
  unlock_and_return(pool, finished);
  bool paid = work_comes_soon(pool);
  pool_lock(pool);
  pool->searching--;
  if (paid) {
    pool->spin_backoff /= 2;
  } else {
    pool->spin_skips = pool->spin_backoff;
    pool->spin_backoff = SMALLER(pool->spin_backoff * 2 + 1, SPIN_LONGEST_BACKOFF);
  }
}

static void rest(xuv_pool_t *pool, struct job *finished) {
  pool->sleeping++;
  unlock_and_return(pool, finished);
  uv_sem_wait(&pool->wake);
  pool_lock(pool);
  pool->searching--;
}

static bool should_spin(xuv_pool_t *pool) {
  if (!pool->may_spin || pool->searching > 0)
    return false;
  if (pool->spin_skips == 0)
    return true;
  pool->spin_skips--;
  return false;
}

/* A thread is cheap beside the wait that shows one to be needed, so a spare one ends at once. */
static bool is_spare(const xuv_pool_t *pool) {
  return pool->dismissing || pool->threads > pool_limit(pool);
}

static void worker_main(void *argument) {
  xuv_pool_t *pool = argument;
  struct worker worker = {.thread = uv_thread_self()};
  struct job *finished = NULL;
  uv_thread_setname("libuv-worker");
  thread_probe_self(&worker.probe);

  pool_lock(pool);
  list_append(&pool->workers, &worker.link);
  pool->searching--;
  for (;;) {
    struct job *job = next_job(pool);
    if (job)
      run(pool, &worker, job, finished);
    else if (is_spare(pool))
      break;
    else if (finished && should_spin(pool))
      spin(pool, finished);
    else
      rest(pool, finished);
    finished = job;
  }
  list_remove(&worker.link);
  pool->threads--;
  pool_retire(pool, finished);
}
