/* A pool's monitor: it tells blocked workers from busy ones while jobs wait, and retires the extra
 * workers that go unused. Its thread exists only while there is one of these to do. */
#include "work/workers.h"

#define TICK (5 * NS_PER_MS)
#define TICK_WHEN_FULLY_GROWN (100 * NS_PER_MS)

/* The extra workers that were idle throughout such a period retire at its end. */
#define LINGER (1500 * NS_PER_MS)

/* How long a job must go without the processor, where the OS cannot say whether it wants one. */
#define STALL_WHEN_UNSURE (100 * NS_PER_MS)

/* A pool in which no job finishes for this long is stuck. It then grows even where that would
 * otherwise do harm, and exit stops waiting for its reads and lookups. */
#define STUCK (250 * NS_PER_MS)

enum {
  /* A job with less than this fraction of a processor has stalled. */
  STALLED_SHARE = 8,
  /* A thread takes a stack, and may take a malloc() arena of 64 MiB. This leaves room beside. */
  ADDRESS_SPACE_PER_THREAD = 16 * WORKER_STACK_SIZE,
};

struct monitor {
  xuv_pool_t *pool;
  uint64_t affordable;  /* how many workers the limit on address space has room for */
  unsigned finished;    /* the pool's, at the last tick */
  uint64_t progress_at; /* the last tick that found more */
};

static struct monitor monitor_for(xuv_pool_t *pool) {
  uint64_t affordable = os_address_space_limit() / ADDRESS_SPACE_PER_THREAD;
  return (struct monitor){pool, LARGER(affordable, 2 * (uint64_t)POOL_USUAL_SIZE), 0, uv_hrtime()};
}

/* Sampling */

/* Without the lock. A stalled worker may only be waiting for its turn on a loaded machine, where
 * more threads would not help, so the OS is asked. */
static enum run_state sample_worker(struct worker *worker, bool was_blocked) {
  struct sample *sample = &worker->sample;
  uint64_t now = uv_hrtime();
  uint64_t since = sample->taken_at;
  if (since > 0 && now - since < TICK / 2) /* too short a time to judge by */
    return was_blocked ? RUN_STATE_WAITING : RUN_STATE_RUNNABLE;
  uint64_t used = thread_probe_cpu_time(&worker->probe) - sample->cpu_time;
  sample->cpu_time += used;
  sample->taken_at = now;
  if (since == 0 || used >= (now - since) / STALLED_SHARE) {
    sample->stalled_since = now;
    if (since > 0)
      sample->busy_at = now;
    return RUN_STATE_RUNNABLE;
  }
  if (was_blocked && used == 0)
    return RUN_STATE_WAITING;
  enum run_state state = thread_probe_state(&worker->probe);
  if (state == RUN_STATE_UNKNOWN)
    return now - sample->stalled_since < STALL_WHEN_UNSURE ? RUN_STATE_RUNNABLE : RUN_STATE_WAITING;
  return state;
}

/* Whether a waiting worker should make room for another. More jobs would only lengthen the line
 * at a mutex, and threads must not use up the address space that jobs need. */
static bool makes_room(const struct monitor *monitor, const struct worker *worker,
                       enum run_state state) {
  const struct sample *sample = &worker->sample;
  if (sample->taken_at >= LARGER(sample->stalled_since, monitor->progress_at) + STUCK)
    return true;
  return state == RUN_STATE_WAITING &&
         (worker->blocked || pool_limit(monitor->pool) < monitor->affordable);
}

static void update_blocked(struct monitor *monitor, struct worker *worker) {
  xuv_pool_t *pool = monitor->pool;
  bool was_blocked = worker->blocked;
  if (worker->sample.job != worker->jobs_begun)
    worker->sample = (struct sample){.job = worker->jobs_begun};
  uv_mutex_unlock(&pool->lock);
  enum run_state state = sample_worker(worker, was_blocked);
  bool waits = state != RUN_STATE_RUNNABLE && atomic_load(&worker->in_job);
  pool_lock(pool);
  if (!worker->job || worker->sample.job != worker->jobs_begun)
    return;
  worker->blocked = waits && makes_room(monitor, worker, state);
  pool->blocked = pool->blocked - was_blocked + worker->blocked;
}

/* Samples the workers, lets the pool act on the result, and waits. */
static void tick(struct monitor *monitor) {
  xuv_pool_t *pool = monitor->pool;
  if (monitor->finished != pool->finished)
    monitor->progress_at = uv_hrtime();
  monitor->finished = pool->finished;
  LIST_EACH(node, &pool->workers)
    if (CONTAINER_OF(node, struct worker, link)->job)
      update_blocked(monitor, CONTAINER_OF(node, struct worker, link));
  pool_unlock(pool);
  pool_lock(pool);
  bool fully_grown = pool->blocked == POOL_MOST_GROWN;
  if (pool->running > 0 || pool->waiting > 0)
    uv_cond_timedwait(&pool->changed, &pool->lock, fully_grown ? TICK_WHEN_FULLY_GROWN : TICK);
}

/* Retiring */

/* Ends up to `count` idle workers, and adds them to those that `retirement` is to join. */
static void end_workers(xuv_pool_t *pool, struct retirement *retirement, struct sleepers *idle,
                        unsigned count) {
  count = SMALLER(count, POOL_MOST_GROWN - retirement->count);
  unsigned total = retirement->count + count;
  pool->retirement = retirement;
  pool->ending += count;
  idle->to_end = count;
  while (count-- > 0)
    uv_sem_post(sleepers_take(idle, false));
  while (retirement->count < total)
    uv_cond_wait(&pool->changed, &pool->lock);
  pool->retirement = NULL;
}

/* They run their key destructors side by side, which may take any time. */
static void join_workers(xuv_pool_t *pool, struct retirement *retirement) {
  for (unsigned i = 0; i < retirement->count; i++) {
    pool_unlock(pool);
    uv_thread_join(&retirement->threads[i]);
    pool_lock(pool);
    pool->ending--;
    pool->threads--;
  }
}

/* The monitor's thread */

/* Returns when there are workers to retire, with their number, or nothing left to do. */
static unsigned watch(struct monitor *monitor) {
  xuv_pool_t *pool = monitor->pool;
  struct sleepers *extras = &pool->idle_extra;
  uint64_t period_end = 0;
  extras->fewest = 0;
  while (!pool->stopping) {
    uint64_t now = uv_hrtime();
    if (now >= period_end) {
      if (extras->fewest > 0 || (pool->monitor == MONITOR_IDLE && extras->count == 0))
        return extras->fewest;
      extras->fewest = extras->count;
      period_end = now + LINGER;
    }
    if (pool->waiting > 0 && pool->elastic) {
      pool->monitor = MONITOR_SAMPLING;
      tick(monitor);
    } else if (pool->monitor == MONITOR_SAMPLING) {
      /* The jobs that waited may be gone, but more are likely to follow. */
      uv_cond_timedwait(&pool->changed, &pool->lock, TICK);
      pool->monitor = MONITOR_IDLE;
    } else {
      uv_cond_timedwait(&pool->changed, &pool->lock, period_end - now);
    }
  }
  return 0;
}

/* It stops being the monitor before it joins workers, so that another monitor can start meanwhile.
 */
static void monitor_main(void *argument) {
  xuv_pool_t *pool = argument;
  struct monitor monitor = monitor_for(pool);
  struct retirement retirement = {0};
  thread_settings_apply(&pool->settings);
  uv_thread_setname("xuv-monitor");

  pool_lock(pool);
  end_workers(pool, &retirement, &pool->idle_extra, watch(&monitor));
  pool->monitor = MONITOR_ABSENT;
  join_workers(pool, &retirement);
  pool_unlock(pool);

  pool_lock(pool);
  uv_thread_t previous = pool->last_monitor;
  bool has_previous = pool->has_last_monitor;
  pool->last_monitor = uv_thread_self();
  pool->has_last_monitor = true;
  pool->monitor_threads--;
  uv_cond_broadcast(&pool->changed);
  uv_mutex_unlock(&pool->lock);
  if (has_previous)
    uv_thread_join(&previous);
}

void monitor_start(xuv_pool_t *pool) {
  uv_thread_t thread;
  pool->monitor = MONITOR_SAMPLING;
  pool->monitor_threads++;
  uv_mutex_unlock(&pool->lock);
  int error = thread_start_masked(&thread, 0, monitor_main, pool);
  pool_lock(pool);
  if (error) {
    pool->monitor = MONITOR_ABSENT;
    pool->monitor_threads--;
    uv_cond_broadcast(&pool->changed);
  }
}

/* Stopping, during which the caller is the monitor */

/* Whether nothing is lost if the job never ends: it only fetches something for a callback that will
 * not run. */
static bool may_abandon(const struct job *job) {
  if (job->type != UV_FS)
    return job->type != UV_WORK;
  switch (((const uv_fs_t *)job)->fs_type) {
  case UV_FS_OPEN:
  case UV_FS_READ:
  case UV_FS_STAT:
  case UV_FS_LSTAT:
  case UV_FS_FSTAT:
  case UV_FS_STATFS:
  case UV_FS_ACCESS:
  case UV_FS_READLINK:
  case UV_FS_REALPATH:
  case UV_FS_SCANDIR:
  case UV_FS_OPENDIR:
  case UV_FS_READDIR: return true;
  default: return false;
  }
}

/* Whether some job must be awaited, or has used the processor since `time`. */
static bool has_live_job(const xuv_pool_t *pool, uint64_t time) {
  LIST_EACH(node, &pool->workers) {
    const struct worker *worker = CONTAINER_OF(node, struct worker, link);
    if (worker->job && (!may_abandon(worker->job) || worker->sample.busy_at > time))
      return true;
  }
  LIST_EACH(node, &pool->queue)
    if (!may_abandon(CONTAINER_OF(node, struct job, link)))
      return true;
  return false;
}

static void await_live_jobs(xuv_pool_t *pool) {
  uv_mutex_unlock(&pool->lock);
  struct monitor monitor = monitor_for(pool);
  pool_lock(pool);
  uint64_t alive_at = monitor.progress_at;
  while (pool->running + pool->waiting > 0 && uv_hrtime() - alive_at < STUCK) {
    tick(&monitor);
    if (pool->finished != monitor.finished || monitor.progress_at > alive_at ||
        pool->threads == pool->searching || has_live_job(pool, alive_at))
      alive_at = uv_hrtime();
  }
}

void monitor_stop(xuv_pool_t *pool, bool await_jobs) {
  pool->stopping++;
  uv_cond_broadcast(&pool->changed);
  while (pool->monitor != MONITOR_ABSENT || pool->monitor_threads > 0)
    uv_cond_wait(&pool->changed, &pool->lock);
  pool->monitor = MONITOR_SAMPLING;
  if (await_jobs)
    await_live_jobs(pool);

  while (pool->threads > pool->running || pool->starting > 0) {
    struct retirement retirement = {0};
    end_workers(pool, &retirement, &pool->idle_extra, pool->idle_extra.count);
    end_workers(pool, &retirement, &pool->idle_permanent, pool->idle_permanent.count);
    join_workers(pool, &retirement);
    if (retirement.count == 0)
      uv_cond_timedwait(&pool->changed, &pool->lock, TICK);
  }

  uv_thread_t last = pool->last_monitor;
  bool has_last = pool->has_last_monitor;
  pool->has_last_monitor = false;
  pool->monitor = MONITOR_ABSENT;
  pool->stopping--;
  uv_cond_broadcast(&pool->changed);
  pool_unlock(pool);
  if (has_last)
    uv_thread_join(&last);
  pool_lock(pool);
}
