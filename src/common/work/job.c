/* Submitting a job and delivering its result; the user's own jobs; cancelling. */
#include "work/workers.h"

SAME_FIELD(uv_work_t, loop, uv_getaddrinfo_t, loop);
SAME_FIELD(uv_work_t, loop, uv_getnameinfo_t, loop);
SAME_FIELD(uv_work_t, loop, uv_random_t, loop);

/* A request has no room to point to its kind, so that is filed under its type. */
static _Atomic(const struct job_kind *) kinds[UV_REQ_TYPE_MAX];

static const struct job_kind *kind_of(const struct job *job) {
  return atomic_load_relaxed(&kinds[job->type]);
}

static struct loop *job_loop(const struct job *job) {
  return loop_of(job->type == UV_FS ? ((const uv_fs_t *)job)->loop
                                    : ((const uv_work_t *)job)->loop);
}

void job_init(void *request, uv_req_type type) {
  job_of(request)->type = type;
  job_of(request)->worker = NULL;
  atomic_store_relaxed(&job_of(request)->state, 0);
}

void job_adopt(struct loop *loop, void *request, const struct job_kind *kind) {
  job_of(request)->type = kind->type;
  atomic_store_relaxed(&job_of(request)->state, JOB_ELSEWHERE);
  if (kind_of(request) != kind)
    atomic_store_relaxed(&kinds[kind->type], kind);
  request_start(loop, request, kind->type);
  loop->jobs++;
}

static void end_job(struct loop *loop, struct job *job) {
  loop->jobs--;
  request_finish(loop, job);
}

static void call_back(struct loop *loop, struct mail *mail) {
  struct job *job = CONTAINER_OF(mail, struct job, mail);
  unsigned state = atomic_load_relaxed(&job->state);
  atomic_store_relaxed(&job->state, 0);
  if (UNLIKELY(state & JOB_OBSERVED))
    loop->observer_hooks->job_over(loop, (uv_req_t *)job);
  end_job(loop, job);
  kind_of(job)->finish(loop, job, state & JOB_CANCELED ? UV_ECANCELED : 0);
}

static void deliver(struct loop *loop, struct mail *mail) {
  if (UNLIKELY(loop->chaos)) {
    mail->deliver = call_back;
    loop->chaos->delay_job(loop, mail);
  } else {
    call_back(loop, mail);
  }
}

static void hurry_file_jobs(struct loop *loop) {
  loop->on_caught_up = NULL;
  pool_hurry(pool_for(loop, UV_FS, NULL));
}

static int enqueue(xuv_pool_t *pool, struct loop *loop, struct job *job, unsigned flags) {
  if (!pool)
    return UV_ENOMEM;
  if (UNLIKELY(loop->observer) && loop->observer_hooks->job_queued(loop, (uv_req_t *)job))
    flags |= JOB_OBSERVED;
  atomic_store_relaxed(&job->state, pool->id << JOB_POOL_SHIFT | flags);
  loop->may_spin = pool->may_spin;
  bool is_busy = job->type == UV_FS && loop->jobs > 1 && loop->depth > 0 && !loop->simulator;
  if (is_busy)
    loop->on_caught_up = hurry_file_jobs;
  int error = UNLIKELY(loop->simulator) ? loop->simulator->add_job(loop, pool, job)
                                        : pool_add(pool, job, is_busy);
  if (error) {
    atomic_store_relaxed(&job->state, 0);
    if (flags & JOB_OBSERVED)
      loop->observer_hooks->job_over(loop, (uv_req_t *)job);
  }
  return error;
}

static int submit(xuv_pool_t *pool, struct loop *loop, void *request, const struct job_kind *kind) {
  job_adopt(loop, request, kind);
  int error = enqueue(pool, loop, request, JOB_CANCELABLE);
  if (error)
    end_job(loop, request);
  return error;
}

int job_submit(struct loop *loop, void *request, const struct job_kind *kind) {
  return submit(pool_for(loop, kind->type, NULL), loop, request, kind);
}

int job_submit_apart(struct loop *loop, void *request, const struct job_kind *kind, unsigned lane) {
  return submit(pool_for(loop, kind->type, pool_of_lane(lane)), loop, request, kind);
}

int job_continue(struct loop *loop, void *request) {
  return enqueue(pool_for(loop, UV_FS, NULL), loop, request, 0);
}

enum job_start job_would_start(struct loop *loop) {
  xuv_pool_t *pool = pool_for(loop, UV_FS, NULL);
  switch (pool && !loop->simulator ? atomic_load_relaxed(&pool->outlook) : OUTLOOK_FULL) {
  case OUTLOOK_READY: return START_ON_SPINNING_WORKER;
  case OUTLOOK_FREE: return START_AFTER_WAKE_UP;
  default: return START_LATER;
  }
}

void job_complete(struct loop *loop, void *request) {
  struct job *job = job_of(request);
  atomic_store_relaxed(&job->state, atomic_load_relaxed(&job->state) & ~(unsigned)JOB_ELSEWHERE);
  job->mail.deliver = deliver;
  mail_post(loop, &job->mail);
}

void job_run(struct job *job, struct worker *worker) {
  job->worker = worker;
  bool observed = atomic_load_relaxed(&job->state) & JOB_OBSERVED;
  uint64_t began = UNLIKELY(observed) ? uv_hrtime() : 0;
  kind_of(job)->run(job);
  if (UNLIKELY(observed) && !(worker && worker->was_abandoned))
    job_loop(job)->observer_hooks->job_ran(job_loop(job), (uv_req_t *)job, began);
}

void job_return(struct job *job) {
  job->mail.deliver = deliver;
  mail_send(job_loop(job), &job->mail);
}

/* For a job that has left its pool without running to its end. */
static void cancel(struct job *job) {
  atomic_fetch_or(&job->state, JOB_CANCELED);
  job_complete(job_loop(job), job);
}

static bool is_job(uv_req_type type) {
  return type == UV_FS || type == UV_WORK || type == UV_GETADDRINFO || type == UV_GETNAMEINFO ||
         type == UV_RANDOM;
}

void jobs_after_fork(struct loop *loop) {
  LIST_EACH(node, &loop->requests) {
    struct job *job = CONTAINER_OF(node, struct job, requests);
    if (is_job(job->type) && atomic_load(&job->state) & JOB_ELSEWHERE)
      cancel(job);
  }
}

static bool withdraw(struct job *job, unsigned pool_id) {
  struct loop *loop = job_loop(job);
  if (!loop->simulator)
    return pools_take(pool_id, job, pool_withdraw);
  loop->simulator->withdraw_job(job);
  return true;
}

int job_cancel(uv_req_t *req) {
  if (!is_job(req->type))
    return UV_EINVAL;
  struct job *job = job_of(req);
  unsigned state = atomic_load_relaxed(&job->state);
  if (state & JOB_CANCELED)
    return 0;
  if (!(state & JOB_CANCELABLE) || !withdraw(job, state >> JOB_POOL_SHIFT)) {
    atomic_fetch_or(&job->state, JOB_UNWANTED);
    return UV_EBUSY;
  }
  cancel(job);
  return 0;
}

void job_abandon(void *request) {
  struct job *job = job_of(request);
  if (job_cancel(request) == UV_EBUSY && !job_loop(job)->simulator &&
      pools_take(atomic_load(&job->state) >> JOB_POOL_SHIFT, job, pool_abandon))
    cancel(job);
}

static void run_work(void *request) {
  uv_work_t *req = request;
  req->work_cb(req);
}

static void finish_work(struct loop *loop, void *request, int status) {
  uv_work_t *req = request;
  if (req->after_work_cb)
    DISPATCH(loop, "after work", req->after_work_cb, req, status);
}

int xuv_queue_work(uv_loop_t *public, xuv_pool_t *pool, uv_work_t *req, uv_work_cb work_cb,
                   uv_after_work_cb after_work_cb) {
  static const struct job_kind kind = {UV_WORK, run_work, finish_work};
  struct loop *loop = loop_of(public);
  int error = work_cb ? request_check(loop, req) : UV_EINVAL;
  if (error)
    return error;
  req->loop = public;
  req->work_cb = work_cb;
  req->after_work_cb = after_work_cb;
  return submit(pool_for(loop, UV_WORK, pool), loop, req, &kind);
}

int uv_queue_work(uv_loop_t *loop, uv_work_t *req, uv_work_cb work_cb,
                  uv_after_work_cb after_work_cb) {
  return xuv_queue_work(loop, NULL, req, work_cb, after_work_cb);
}
