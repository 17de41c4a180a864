/* What the pool tells a loop's observer. */
#ifndef XUV_SEAM_JOB_OBSERVER_H
#define XUV_SEAM_JOB_OBSERVER_H

#include "base/base.h"

struct loop;

/* On the loop's thread, while `loop->observer` is set. If it returns true, the next two follow. */
bool observer_job_queued(struct loop *loop, const uv_req_t *request);

/* On the worker, unless the job is cancelled: its work, which `began` then, has just ended. */
void observer_job_ran(struct loop *loop, const uv_req_t *request, uint64_t began);

/* On the loop's thread again. */
void observer_job_over(struct loop *loop, const uv_req_t *request);

#endif
