/* The life of pools: the default one, the user's own, and what fork and exit do to them all. */
#include <stdlib.h>

#include "base/memory.h"
#include "base/setup.h"
#include "system/system.h"
#include "work/workers.h"

static struct {
  atomic_bool ready;
  uv_mutex_t lock;     /* taken before any pool's */
  struct list all;     /* by rising id */
  struct list orphans; /* jobs whose workers a fork has left behind */
  xuv_pool_t usual;
} pools;

static void leave_pool(struct loop *loop, struct loop_part *part) {
  loop->parts[PART_POOL] = NULL;
  atomic_fetch_sub(&CONTAINER_OF(part, xuv_pool_t, part)->users, 1);
}

static void join_pool(struct loop *loop, xuv_pool_t *pool) {
  if (loop->parts[PART_POOL])
    leave_pool(loop, loop->parts[PART_POOL]);
  atomic_fetch_add(&pool->users, 1);
  loop->parts[PART_POOL] = &pool->part;
}

/* The parent is doing these jobs, and the child must not do them again. */
static int cancel_orphans(struct loop *loop, struct loop_part *part) {
  (void)part;
  uv_mutex_lock(&pools.lock);
  for (struct list *node = pools.orphans.next, *next; node != &pools.orphans; node = next) {
    struct job *job = CONTAINER_OF(node, struct job, link);
    next = node->next;
    if (job_loop(job) == loop) {
      list_remove(node);
      job_cancel(job);
    }
  }
  uv_mutex_unlock(&pools.lock);
  return 0;
}

static void set_size(xuv_pool_t *pool, unsigned size) {
  pool->elastic = size == XUV_POOL_ELASTIC;
  pool->size = pool->elastic ? POOL_USUAL_SIZE : size;
}

static int open_signals(xuv_pool_t *pool) {
  int error = uv_sem_init(&pool->wake, 0);
  if (error)
    return error;
  error = uv_cond_init(&pool->changed);
  if (error)
    uv_sem_destroy(&pool->wake);
  return error;
}

/* `pool` is all zero. */
static int open_pool(xuv_pool_t *pool, unsigned size) {
  int error = uv_mutex_init(&pool->lock);
  if (error)
    return error;
  error = open_signals(pool);
  if (error) {
    uv_mutex_destroy(&pool->lock);
    return error;
  }
  pool->part = (struct loop_part){leave_pool, cancel_orphans};
  pool->may_spin = uv_available_parallelism() > 1;
  set_size(pool, size);
  list_init(&pool->queue);
  list_init(&pool->held);
  list_init(&pool->workers);

  uv_mutex_lock(&pools.lock);
  if (!list_is_empty(&pools.all))
    pool->id = CONTAINER_OF(pools.all.previous, xuv_pool_t, link)->id + 1;
  list_append(&pools.all, &pool->link);
  uv_mutex_unlock(&pools.lock);
  return 0;
}

/* With the lock, which it gives up: ends every thread that is not in a job. */
static void dismiss_threads(xuv_pool_t *pool) {
  pool->dismissing = true;
  pool_wake_all(pool);
  uv_cond_broadcast(&pool->changed);
  while (pool->threads > pool->running || pool->monitor != MONITOR_ABSENT)
    uv_cond_timedwait(&pool->changed, &pool->lock, 10 * NS_PER_MS);
  uv_thread_t last = pool->retired;
  bool must_join = pool->has_retired;
  pool->dismissing = pool->has_retired = false;
  pool_unlock(pool);
  if (must_join)
    uv_thread_join(&last);
}

/* Fork */

static void before_fork(void) {
  uv_mutex_lock(&pools.lock);
  LIST_EACH(node, &pools.all)
    uv_mutex_lock(&CONTAINER_OF(node, xuv_pool_t, link)->lock);
}

static void after_fork(void) {
  LIST_EACH(node, &pools.all)
    uv_mutex_unlock(&CONTAINER_OF(node, xuv_pool_t, link)->lock);
  uv_mutex_unlock(&pools.lock);
}

static void orphan(struct job *job) {
  atomic_fetch_and(&job->state, JOB_OBSERVED);
  list_append(&pools.orphans, &job->link);
}

static void forget_threads(xuv_pool_t *pool) {
  for (struct list *node; (node = list_take(&pool->workers));)
    if (CONTAINER_OF(node, struct worker, link)->job)
      orphan(CONTAINER_OF(node, struct worker, link)->job);
  for (struct list *node; (node = list_take(&pool->held)) || (node = list_take(&pool->queue));)
    orphan(CONTAINER_OF(node, struct job, link));
  pool->waiting = pool->running = pool->lookups = pool->blocked = 0;
  pool->threads = pool->searching = pool->sleeping = 0;
  pool->dismissing = pool->has_retired = false;
  pool->monitor = MONITOR_ABSENT;
  atomic_store(&pool->outlook, OUTLOOK_FREE);
  open_signals(pool); /* the old ones count waiters that are gone */
}

static void after_fork_in_child(void) {
  LIST_EACH(node, &pools.all)
    forget_threads(CONTAINER_OF(node, xuv_pool_t, link));
  after_fork();
}

/* Exit */

static bool is_own_worker(const xuv_pool_t *pool) {
  uv_thread_t self = uv_thread_self();
  LIST_EACH(node, &pool->workers)
    if (uv_thread_equal(&CONTAINER_OF(node, struct worker, link)->thread, &self))
      return true;
  return false;
}

/* The list of pools is unlocked while one is awaited, for its jobs may need that lock. */
static void shut_down_pools(void) {
  if (!atomic_load(&pools.ready))
    return;
  uv_mutex_lock(&pools.lock);
  LIST_EACH(node, &pools.all) {
    xuv_pool_t *pool = CONTAINER_OF(node, xuv_pool_t, link);
    atomic_fetch_add(&pool->users, 1);
    uv_mutex_unlock(&pools.lock);
    pool_lock(pool);
    if (!is_own_worker(pool))
      monitor_await_jobs(pool);
    dismiss_threads(pool);
    uv_mutex_lock(&pools.lock);
    atomic_fetch_sub(&pool->users, 1);
  }
  uv_mutex_unlock(&pools.lock);
}

void uv_library_shutdown(void) {
  shut_down_pools();
  title_release();
}

/* The default pool */

static unsigned size_from_environment(void) {
  char text[64];
  size_t length = sizeof text;
  int error = uv_os_getenv("UV_THREADPOOL_SIZE", text, &length);
  if (error)
    return XUV_POOL_ELASTIC;
  long size = strtol(text, NULL, 10);
  if (size < 0 || size > XUV_POOL_MAX_SIZE)
    return XUV_POOL_MAX_SIZE;
  return size == 0 ? 1 : (unsigned)size;
}

static int open_list(void) {
  list_init(&pools.all);
  list_init(&pools.orphans);
  return uv_mutex_init(&pools.lock);
}

static int open_usual_pool(void) {
  return open_pool(&pools.usual, size_from_environment());
}

static int follow_process(void) {
  int error = os_at_fork(before_fork, after_fork, after_fork_in_child);
  if (!error)
    os_at_exit(shut_down_pools);
  atomic_store(&pools.ready, !error);
  return error;
}

xuv_pool_t *xuv_default_pool(void) {
  static const setup_step steps[] = {open_list, open_usual_pool, follow_process};
  static struct setup setup;
  return setup_run(&setup, steps, COUNT_OF(steps)) == 0 ? &pools.usual : NULL;
}

xuv_pool_t *pool_for_files(struct loop *loop) {
  if (!loop->parts[PART_POOL]) {
    if (!xuv_default_pool())
      return NULL;
    join_pool(loop, &pools.usual);
  }
  return CONTAINER_OF(loop->parts[PART_POOL], xuv_pool_t, part);
}

xuv_pool_t *pool_for_work(struct loop *loop) {
  return pool_for_files(loop) ? &pools.usual : NULL;
}

bool pools_withdraw(unsigned id, struct job *job) {
  bool withdrawn = false;
  uv_mutex_lock(&pools.lock);
  LIST_EACH(node, &pools.all)
    if (CONTAINER_OF(node, xuv_pool_t, link)->id == id)
      withdrawn = pool_withdraw(CONTAINER_OF(node, xuv_pool_t, link), job);
  uv_mutex_unlock(&pools.lock);
  return withdrawn;
}

/* Pools of the user's own */

int xuv_pool_create(xuv_pool_t **result, unsigned int size) {
  if (!result || size > XUV_POOL_MAX_SIZE)
    return UV_EINVAL;
  xuv_pool_t *pool = xuv_default_pool() ? memory_allocate_zeroed(1, sizeof *pool) : NULL;
  int error = pool ? open_pool(pool, size) : UV_ENOMEM;
  if (error)
    memory_free(pool);
  *result = error ? NULL : pool;
  return error;
}

int xuv_pool_resize(xuv_pool_t *pool, unsigned int size) {
  if (!pool || size > XUV_POOL_MAX_SIZE)
    return UV_EINVAL;
  pool_lock(pool);
  set_size(pool, size);
  pool_wake_all(pool);
  pool_unlock(pool);
  return 0;
}

int xuv_pool_info(xuv_pool_t *pool, xuv_pool_info_t *info) {
  if (!pool || !info)
    return UV_EINVAL;
  pool_lock(pool);
  *info = (xuv_pool_info_t){.size = pool->elastic ? XUV_POOL_ELASTIC : pool->size,
                            .threads = pool->threads,
                            .running = pool->running,
                            .waiting = pool->waiting};
  pool_unlock(pool);
  return 0;
}

int xuv_pool_destroy(xuv_pool_t *pool) {
  if (!pool || pool == &pools.usual)
    return UV_EINVAL;
  uv_mutex_lock(&pools.lock);
  pool_lock(pool);
  bool busy = pool->running + pool->waiting + atomic_load(&pool->users) > 0;
  if (!busy)
    list_remove(&pool->link);
  uv_mutex_unlock(&pools.lock);
  if (busy) {
    pool_unlock(pool);
    return UV_EBUSY;
  }
  dismiss_threads(pool);
  uv_cond_destroy(&pool->changed);
  uv_sem_destroy(&pool->wake);
  uv_mutex_destroy(&pool->lock);
  memory_free(pool);
  return 0;
}

int xuv_loop_set_file_pool(uv_loop_t *loop, xuv_pool_t *pool) {
  if (!pool && !xuv_default_pool())
    return UV_ENOMEM;
  join_pool(loop_of(loop), pool ? pool : &pools.usual);
  return 0;
}
