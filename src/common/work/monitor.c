/* Telling blocked workers from busy ones. A pool's monitor thread exists only once jobs have had
 * to wait, and looks at the workers only while they do. */
#include "work/workers.h"

#define TICK (5 * NS_PER_MS)
#define TICK_WHEN_FULLY_GROWN (100 * NS_PER_MS)
#define LINGER NS_PER_SECOND

/* How long a job must go without the processor, where the OS cannot say whether it wants one. */
#define STALL_WHEN_UNSURE (100 * NS_PER_MS)

/* How long exit waits for file and DNS calls that show no sign of life. */
#define EXIT_GRACE (250 * NS_PER_MS)

/* A job with less than this fraction of a processor has stalled. */
enum {
  STALLED_SHARE = 8
};

/* A stalled worker may only be waiting for its turn on a loaded machine, where more threads would
 * not help. So the OS is asked. */
static bool is_blocked(struct worker *worker, uint64_t now) {
  uint64_t cpu_time = thread_probe_cpu_time(&worker->probe);
  uint64_t used = cpu_time - worker->cpu_time;
  uint64_t since = worker->sampled_at;
  if (since > 0 && now - since < TICK / 2)
    return worker->blocked; /* too short a time to judge by */
  worker->cpu_time = cpu_time;
  worker->sampled_at = now;
  if (since == 0 || used >= (now - since) / STALLED_SHARE) {
    worker->stalled_since = now;
    if (since > 0)
      worker->busy_at = now;
    return false;
  }
  if (worker->blocked && used == 0)
    return true;
  enum run_state state = thread_probe_state(&worker->probe);
  if (!atomic_load(&worker->in_job))
    return false; /* what it waits for is the lock that we hold */
  if (state == RUN_STATE_UNKNOWN)
    return now - worker->stalled_since >= STALL_WHEN_UNSURE;
  return state == RUN_STATE_WAITING;
}

static void survey(xuv_pool_t *pool) {
  uint64_t now = uv_hrtime();
  pool->blocked = 0;
  LIST_EACH(node, &pool->workers) {
    struct worker *worker = CONTAINER_OF(node, struct worker, link);
    worker->blocked = worker->job && is_blocked(worker, now);
    pool->blocked += worker->blocked;
  }
}

/* Surveys the workers, lets the pool act on the result, and waits. */
static void tick(xuv_pool_t *pool) {
  survey(pool);
  pool_unlock(pool);
  pool_lock(pool);
  bool fully_grown = pool->blocked == POOL_MOST_GROWN;
  uv_cond_timedwait(&pool->changed, &pool->lock, fully_grown ? TICK_WHEN_FULLY_GROWN : TICK);
}

static void monitor_main(void *argument) {
  xuv_pool_t *pool = argument;
  uv_thread_setname("xuv-monitor");
  pool_lock(pool);
  while (!pool->dismissing) {
    if (pool->waiting > 0 && pool->elastic) {
      pool->monitor = MONITOR_TICKING;
      tick(pool);
    } else if (pool->monitor == MONITOR_TICKING) {
      /* The jobs that raised the alert may be gone, but such jobs come in crowds. */
      uv_cond_timedwait(&pool->changed, &pool->lock, TICK);
      pool->monitor = MONITOR_PARKED;
    } else if (uv_cond_timedwait(&pool->changed, &pool->lock, LINGER) != 0 &&
               pool->monitor == MONITOR_PARKED) {
      break;
    }
  }
  pool->monitor = MONITOR_ABSENT;
  pool_retire(pool, NULL);
}

void monitor_alert(xuv_pool_t *pool) {
  if (pool->monitor == MONITOR_TICKING || pool->dismissing)
    return;
  uv_thread_t thread;
  if (pool->monitor == MONITOR_PARKED)
    uv_cond_broadcast(&pool->changed);
  else if (uv_thread_create(&thread, monitor_main, pool) != 0)
    return;
  pool->monitor = MONITOR_TICKING;
}

/* Whether a job of the user's is running, or another that has used the processor since `time`. */
static bool has_live_job(const xuv_pool_t *pool, uint64_t time) {
  LIST_EACH(node, &pool->workers) {
    const struct worker *worker = CONTAINER_OF(node, struct worker, link);
    if (worker->job && (worker->job->type == UV_WORK || worker->busy_at > time))
      return true;
  }
  return false;
}

void monitor_await_jobs(xuv_pool_t *pool) {
  uint64_t alive_at = uv_hrtime();
  unsigned finished = pool->finished;
  while (pool->running + pool->waiting > 0 && uv_hrtime() - alive_at < EXIT_GRACE) {
    tick(pool);
    if (pool->finished != finished || pool->threads == pool->searching ||
        has_live_job(pool, alive_at))
      alive_at = uv_hrtime();
    finished = pool->finished;
  }
}
