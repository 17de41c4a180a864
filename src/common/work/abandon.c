/* Stopping a job that has begun. A user's job can only be asked to. A look-up is left to its
 * worker, which then touches neither the request nor the loop again. */
#include "work/workers.h"

int xuv_work_is_cancelled(const uv_work_t *req) {
  return req && atomic_load(&job_of((const uv_req_t *)req)->state) & (JOB_UNWANTED | JOB_CANCELED);
}

struct worker *job_detach(void *request, bool *is_wanted) {
  struct job *job = job_of(request);
  struct worker *worker = job->worker;
  *is_wanted = true;
  if (!worker)
    return NULL;
  pool_lock(worker->pool);
  worker->is_detached = *is_wanted = !(atomic_load_relaxed(&job->state) & JOB_UNWANTED);
  pool_unlock(worker->pool);
  return worker;
}

bool job_reattach(struct worker *worker) {
  if (!worker)
    return true;
  pool_lock(worker->pool);
  worker->is_detached = false;
  pool_unlock(worker->pool);
  return !worker->was_abandoned;
}

bool pool_abandon(xuv_pool_t *pool, struct job *job) {
  static struct job stand_in = {.type = UV_GETADDRINFO}; /* for the monitor and for a fork */
  bool found = false;
  pool_lock(pool);
  LIST_EACH(node, &pool->workers) {
    struct worker *worker = CONTAINER_OF(node, struct worker, link);
    if (worker->job == job && worker->is_detached) {
      worker->job = &stand_in;
      found = worker->was_abandoned = true;
    }
  }
  pool_unlock(pool);
  return found;
}
