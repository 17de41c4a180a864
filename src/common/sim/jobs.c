/* A host's pool. A job runs on the world's thread after one seeded delay, and reaches its loop
 * after another, so jobs overtake each other at both points. */
#include "sim/world.h"
#include "work/fs.h"
#include "work/workers.h"

enum stage {
  STAGE_HELD, /* its pool has no room */
  STAGE_DUE,
  STAGE_DONE,
};

struct simulated_job {
  struct list link;
  struct event event;
  xuv_host_t *host;
  struct job *job;
  unsigned pool_id;
  unsigned pool_size; /* 0 unless the pool is the user's own, and has a fixed size */
  enum stage stage;
};

static struct simulated_job *job_at(struct list *node) {
  return CONTAINER_OF(node, struct simulated_job, link);
}

static void set_stage(struct simulated_job *job, enum stage stage) {
  xuv_host_t *host = job->host;
  uint64_t delay = xuv_world_random(host->world, host->options.job_time / 2 + 1);
  job->stage = stage;
  event_set(host->world, &job->event, saturating_add(host_now(host), delay));
}

static void start_held(const struct simulated_job *of_pool) {
  xuv_host_t *host = of_pool->host;
  unsigned room = of_pool->pool_size;
  for (struct list *node = host->jobs.next; node != &host->jobs && room > 0; node = node->next) {
    if (job_at(node)->pool_id != of_pool->pool_id || job_at(node)->pool_size == 0)
      continue;
    room--;
    if (job_at(node)->stage == STAGE_HELD)
      set_stage(job_at(node), STAGE_DUE);
  }
}

static void remove_job(struct simulated_job *job) {
  list_remove(&job->link);
  event_close(job->host->world, &job->event);
  start_held(job);
  memory_free(job);
}

static void complete(struct simulated_job *job) {
  xuv_host_t *host = job->host;
  struct loop *loop = loop_of(&host->loop);
  mailbox_awake(loop); /* or the world would look at every host for the mail */
  job_complete(loop, job->job);
  remove_job(job);
  host_schedule(host);
}

/* A job has a time of its own: its uv_sleep() delays its result, and not the loop. */
static void run(struct simulated_job *job) {
  xuv_host_t *host = job->host;
  xuv_host_t *outer = host_enter(host);
  uint64_t awake_at = host->awake_at;
  host->awake_at = 0;
  atomic_fetch_and(&job->job->state, ~(unsigned)JOB_CANCELABLE);
  journal_note(host, "job", NULL, NULL, 0);
  job_run(job->job, NULL);
  set_stage(job, STAGE_DONE);
  host->awake_at = awake_at;
  host_leave(host, outer);
}

static void advance(struct event *event) {
  struct simulated_job *job = CONTAINER_OF(event, struct simulated_job, event);
  if (job->stage == STAGE_DONE)
    complete(job);
  else if (job->host->state == HOST_UP)
    run(job);
}

int jobs_add(struct loop *loop, const void *chosen, void *request) {
  xuv_host_t *host = host_of(loop);
  const xuv_pool_t *pool = chosen;
  if (host->state != HOST_UP)
    return UV_ECANCELED;
  struct simulated_job *job = memory_allocate_zeroed(1, sizeof *job);
  if (!job || !event_open(host->world, &job->event, advance)) {
    memory_free(job);
    return UV_ENOMEM;
  }
  job->host = host;
  job->job = request;
  job->job->link.next = &job->link; /* it is in no pool's queue */
  list_append(&host->jobs, &job->link);

  /* The default pool's size comes from the environment, which must not change a run. */
  job->pool_id = pool->id;
  job->pool_size = pool != xuv_default_pool() && !pool->elastic ? pool->size : 0;
  if (job->pool_size > 0)
    start_held(job);
  else
    set_stage(job, STAGE_DUE);
  return 0;
}

void jobs_withdraw(void *request) {
  remove_job(job_at(job_of(request)->link.next));
}

void jobs_abandon(xuv_host_t *host) {
  while (!list_is_empty(&host->jobs)) {
    struct simulated_job *job = job_at(host->jobs.next);
    if (job->stage == STAGE_DONE)
      complete(job);
    else
      (void)uv_cancel((uv_req_t *)job->job);
  }
  const struct loop *loop = loop_of(&host->loop);
  if (!loop)
    return;
  LIST_EACH(node, &loop->requests) { /* a wait for a lock is no job between its attempts */
    uv_req_t *request = (uv_req_t *)CONTAINER_OF(node, struct request, link);
    if (fs_cancels_itself(request))
      (void)uv_cancel(request);
  }
}
