/* Jobs: requests whose work is done on a thread pool, and whose callback follows on their loop.
 * Everything here is for the loop's thread, and takes a pointer to any such request. */
#ifndef XUV_WORK_POOL_H
#define XUV_WORK_POOL_H

#include "loop/request.h"

/* What one type of request does. There is one of these for each type, and it is static. */
struct job_kind {
  uv_req_type type;
  void (*run)(void *request); /* on a worker */

  /* On the loop, with the request finished: calls the user. `status` is 0, or UV_ECANCELED. */
  void (*finish)(struct loop *loop, void *request, int status);
};

/* Gives a request its type, and marks it as one that uv_cancel() cannot withdraw. */
void job_init(void *request, uv_req_type type);

/* Starts a request, whose public `loop` field is set, and queues it. After an error, which means
 * that the pool has no thread and can make none, it is as if nothing had happened. */
int job_submit(struct loop *loop, void *request, const struct job_kind *kind);

enum {
  JOB_LANES = 2
};

/* The same on one of JOB_LANES elastic pools that serve nothing else: for the library's own calls
 * that may be abandoned while they block, and must not use up the default pool. */
int job_submit_apart(struct loop *loop, void *request, const struct job_kind *kind, unsigned lane);

enum job_start {
  START_LATER, /* its work may not be done by other means, or it could overtake a job that waits */
  START_AFTER_WAKE_UP,
  START_ON_SPINNING_WORKER /* at the cost of no system call */
};

/* How a file job that was submitted now would start. */
enum job_start job_would_start(struct loop *loop);

/* Starts a request whose work has begun by other means, so that it cannot be cancelled. It ends
 * with job_complete(), with a job_continue() that succeeds, or as cancelled in a forked child. */
void job_adopt(struct loop *loop, void *request, const struct job_kind *kind);

/* Calls `finish` with the loop's next batch of mail: a callback that completes another job does
 * not lengthen the batch, so a flood cannot starve the loop. */
void job_complete(struct loop *loop, void *request);

/* Queues the rest of an adopted request's work. Fails as job_submit() does. */
int job_continue(struct loop *loop, void *request);

/* uv_cancel() of a job. */
int job_cancel(uv_req_t *req);

/* The same, but it also ends a job that is between the next two calls. */
void job_abandon(void *request);

struct worker;

/* For `run`, around a long call that uses nothing of the request, and which is to be skipped unless
 * `is_wanted`. If the second returns false, the request has ended and may be gone. */
struct worker *job_detach(void *request, bool *is_wanted);
bool job_reattach(struct worker *worker);

/* Whether the pool of a job that is over runs one at a time, so a program may count on its order.
 */
bool job_keeps_order(struct loop *loop, void *request);

#endif
