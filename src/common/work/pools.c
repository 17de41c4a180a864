/* Which pool serves a job; the user's own pools; and what fork and exit do to them all.
 *
 * A program written for libuv may count on its jobs seeing no more than four threads, ever. So the
 * drop-in's default pool is fixed, and the library's own calls have an elastic pool beside it,
 * where they can block without holding up those jobs. Setting a size gives one pool for both again.
 */
#include <stdlib.h>

#include "base/memory.h"
#include "base/setup.h"
#include "seam/os.h"
#include "system/system.h"
#include "work/workers.h"

/* The pools that the library makes for itself. They are opened first, so these are their ids. */
enum {
  POOL_DEFAULT,
  POOL_SYSTEM, /* for file, DNS and random requests, while `split` */
  POOL_APART,  /* the first of those for job_submit_apart() */
  BUILT_IN_POOLS = POOL_APART + JOB_LANES
};

static struct {
  atomic_bool ready;
  atomic_bool split;
  bool may_spin;
  uv_mutex_t lock; /* taken before any pool's */
  struct list all; /* by rising id */
  xuv_pool_t built_in[BUILT_IN_POOLS];
} pools;

static xuv_pool_t *const default_pool = &pools.built_in[POOL_DEFAULT];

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

static int on_loop_fork(struct loop *loop, struct loop_part *part) {
  (void)part;
  jobs_after_fork(loop);
  return 0;
}

static int open_sleepers(struct sleepers *idle) {
  int error = uv_sem_init(&idle->front, 0);
  if (!error && (error = uv_sem_init(&idle->others, 0)))
    uv_sem_destroy(&idle->front);
  return error;
}

static void close_sleepers(struct sleepers *idle) {
  uv_sem_destroy(&idle->front);
  uv_sem_destroy(&idle->others);
}

static int open_waits(xuv_pool_t *pool) {
  int error = open_sleepers(&pool->idle_permanent);
  if (error)
    return error;
  error = open_sleepers(&pool->idle_extra);
  if (!error && (error = uv_cond_init(&pool->changed)))
    close_sleepers(&pool->idle_extra);
  if (error)
    close_sleepers(&pool->idle_permanent);
  return error;
}

/* `pool` is all zero. */
static int open_pool(xuv_pool_t *pool, unsigned size) {
  int error = uv_mutex_init(&pool->lock);
  if (error)
    return error;
  error = open_waits(pool);
  if (error) {
    uv_mutex_destroy(&pool->lock);
    return error;
  }
  pool->part = (struct loop_part){leave_pool, on_loop_fork};
  pool->may_spin = pools.may_spin;
  list_init(&pool->queue);
  list_init(&pool->held);
  list_init(&pool->workers);
  pool_set_size(pool, size);

  uv_mutex_lock(&pools.lock);
  if (!list_is_empty(&pools.all))
    pool->id = CONTAINER_OF(pools.all.previous, xuv_pool_t, link)->id + 1;
  list_append(&pools.all, &pool->link);
  uv_mutex_unlock(&pools.lock);
  return 0;
}

/* Fork */

/* The child must find each job either in its pool or in its loop's mail. */
static void hold_for_fork(xuv_pool_t *pool) {
  uv_mutex_lock(&pool->lock);
  LIST_EACH(node, &pool->workers)
    while (atomic_load(&CONTAINER_OF(node, struct worker, link)->returning))
      os_yield();
}

static void before_fork(void) {
  uv_mutex_lock(&pools.lock);
  LIST_EACH(node, &pools.all)
    hold_for_fork(CONTAINER_OF(node, xuv_pool_t, link));
}

static void after_fork(void) {
  LIST_EACH(node, &pools.all)
    uv_mutex_unlock(&CONTAINER_OF(node, xuv_pool_t, link)->lock);
  uv_mutex_unlock(&pools.lock);
}

/* The parent is doing the job, and the child must not do it again. */
static void leave_to_parent(struct job *job) {
  atomic_store(&job->state, (atomic_load(&job->state) & JOB_OBSERVED) | JOB_ELSEWHERE);
}

static void forget_threads(xuv_pool_t *pool) {
  for (struct list *node; (node = list_take(&pool->workers));)
    if (CONTAINER_OF(node, struct worker, link)->job)
      leave_to_parent(CONTAINER_OF(node, struct worker, link)->job);
  for (struct list *node; (node = list_take(&pool->held)) || (node = list_take(&pool->queue));)
    leave_to_parent(CONTAINER_OF(node, struct job, link));
  pool->waiting = pool->running = pool->lookups = pool->blocked = 0;
  pool->threads = pool->starting = pool->ending = pool->permanent = pool->searching = 0;
  pool->idle_permanent = pool->idle_extra = (struct sleepers){0};
  pool->spinning = false;
  pool->monitor = MONITOR_ABSENT;
  pool->monitor_threads = pool->stopping = 0;
  pool->has_last_monitor = false;
  atomic_store(&pool->used, false);
  atomic_store(&pool->outlook, OUTLOOK_FREE);
  open_waits(pool); /* the old ones count waiters that are gone */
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
      monitor_stop(pool, true);
    pool_unlock(pool);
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
  pools.may_spin = uv_available_parallelism() > 1;
  return uv_mutex_init(&pools.lock);
}

static int open_default_pool(void) {
  unsigned size = size_from_environment();
  bool split = size == XUV_POOL_ELASTIC && library_is_dropin();
  atomic_store(&pools.split, split);
  return open_pool(default_pool, split ? POOL_USUAL_SIZE : size);
}

static int open_other_pools(void) {
  static unsigned next = POOL_DEFAULT + 1;
  int error = 0;
  while (next < BUILT_IN_POOLS && !(error = open_pool(&pools.built_in[next], XUV_POOL_ELASTIC)))
    next++;
  return error;
}

static int register_handlers(void) {
  int error = os_at_fork(before_fork, after_fork, after_fork_in_child);
  if (!error)
    os_at_exit(shut_down_pools);
  atomic_store(&pools.ready, !error);
  return error;
}

xuv_pool_t *xuv_default_pool(void) {
  static const setup_step steps[] = {open_list, open_default_pool, open_other_pools,
                                     register_handlers};
  static struct setup setup;
  return setup_run(&setup, steps, COUNT_OF(steps)) == 0 ? default_pool : NULL;
}

/* Workers start later and from any thread, but all get the settings of the first user. The built-in
 * pools have one first user between them. */
static void note_first_use(xuv_pool_t *pool) {
  struct thread_settings settings = {0};
  thread_settings_save(&settings);
  uv_mutex_lock(&pools.lock);
  LIST_EACH(node, &pools.all) {
    xuv_pool_t *each = CONTAINER_OF(node, xuv_pool_t, link);
    bool shares = pool->id < BUILT_IN_POOLS ? each->id < BUILT_IN_POOLS : each == pool;
    if (shares && !atomic_load(&each->used)) {
      each->settings = settings;
      atomic_store(&each->used, true);
    }
  }
  uv_mutex_unlock(&pools.lock);
}

xuv_pool_t *pool_for(struct loop *loop, uv_req_type type, xuv_pool_t *chosen) {
  if (!loop->parts[PART_POOL]) {
    if (!xuv_default_pool())
      return NULL;
    join_pool(loop, default_pool);
  }
  xuv_pool_t *pool = chosen;
  if (!pool)
    pool = type == UV_FS ? CONTAINER_OF(loop->parts[PART_POOL], xuv_pool_t, part) : default_pool;
  if (type != UV_WORK && pool == default_pool && atomic_load_relaxed(&pools.split))
    pool = &pools.built_in[POOL_SYSTEM];
  if (UNLIKELY(!atomic_load(&pool->used)))
    note_first_use(pool);
  return pool;
}

xuv_pool_t *pool_of_lane(unsigned lane) {
  return &pools.built_in[POOL_APART + lane];
}

bool pools_take(unsigned id, struct job *job, bool (*take)(xuv_pool_t *pool, struct job *job)) {
  if (!atomic_load(&pools.ready))
    return false;
  bool withdrawn = false;
  uv_mutex_lock(&pools.lock);
  LIST_EACH(node, &pools.all)
    if (CONTAINER_OF(node, xuv_pool_t, link)->id == id)
      withdrawn = take(CONTAINER_OF(node, xuv_pool_t, link), job);
  uv_mutex_unlock(&pools.lock);
  return withdrawn;
}

bool job_keeps_order(struct loop *loop, void *request) {
  const struct job *job = job_of(request);
  unsigned id = atomic_load_relaxed(&job->state) >> JOB_POOL_SHIFT;
  /* A file request that took a shortcut has no pool of its own. */
  const xuv_pool_t *of_files = job->type == UV_FS ? pool_for(loop, UV_FS, NULL) : NULL;
  bool keeps_order = true; /* of a pool that has gone */
  uv_mutex_lock(&pools.lock);
  LIST_EACH(node, &pools.all) {
    xuv_pool_t *pool = CONTAINER_OF(node, xuv_pool_t, link);
    if (of_files ? pool == of_files : pool->id == id) {
      uv_mutex_lock(&pool->lock);
      keeps_order = pool->size == 1 && !pool->elastic;
      uv_mutex_unlock(&pool->lock);
    }
  }
  uv_mutex_unlock(&pools.lock);
  return keeps_order;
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
  if (pool == default_pool)
    atomic_store(&pools.split, false);
  pool_lock(pool);
  pool_set_size(pool, size);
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
  if (!pool || pool == default_pool)
    return UV_EINVAL;
  uv_mutex_lock(&pools.lock);
  pool_lock(pool);
  bool busy = pool->running + pool->waiting + atomic_load(&pool->users) > 0;
  if (!busy)
    list_remove(&pool->link);
  uv_mutex_unlock(&pools.lock);
  if (!busy)
    monitor_stop(pool, false);
  pool_unlock(pool);
  if (busy)
    return UV_EBUSY;
  uv_cond_destroy(&pool->changed);
  close_sleepers(&pool->idle_permanent);
  close_sleepers(&pool->idle_extra);
  uv_mutex_destroy(&pool->lock);
  memory_free(pool);
  return 0;
}

int xuv_loop_set_file_pool(uv_loop_t *loop, xuv_pool_t *pool) {
  if (!pool && !xuv_default_pool())
    return UV_ENOMEM;
  join_pool(loop_of(loop), pool ? pool : default_pool);
  return 0;
}
