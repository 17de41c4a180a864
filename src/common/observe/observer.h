/* The state of an observed loop. It lasts until the loop closes, even if observing stops, because
 * workers may still report to it. */
#ifndef XUV_OBSERVE_OBSERVER_H
#define XUV_OBSERVE_OBSERVER_H

#include "base/atomic.h"
#include "base/table.h"
#include "loop/loop.h"
#include "observe/describe.h"
#include "observe/histogram.h"
#include "observe/trace.h"

struct observer {
  struct loop_part part;
  xuv_observe_options_t options;

  enum phase phase;
  uint64_t phase_began;
  uint64_t busy; /* since the last wait */
  uint64_t phase_time[PHASE_COUNT];
  uint64_t callbacks;
  struct histogram lag;
  struct span span; /* the current phase, once it is worth a place in the trace */
  struct names names;

  struct trouble {
    const char *what;
    uint64_t noticed_at;
  } troubles[4];

  atomic_bool is_running;
  _Atomic(uv_thread_t) runner;

  uv_mutex_t lock; /* guards what follows, which workers use */
  struct table jobs;
  struct histogram pool_wait;
};

static inline struct observer *observer_of(const struct loop *loop) {
  return (struct observer *)loop->parts[PART_OBSERVER];
}

/* `call` ran for `duration` ns, which is over the threshold. */
void notice_slow_call(struct loop *loop, const struct call *call, uint64_t duration);

/* The members of `struct observer_hooks` that notices.c and jobs.c supply. */
void observer_trouble(struct loop *loop, const uv_handle_t *handle, const char *what, int error);
void observer_check_thread(struct loop *loop, const uv_handle_t *handle, const char *action);
void observer_closed_twice(struct loop *loop, const uv_handle_t *handle);
int observer_check_request(struct loop *loop, const uv_req_t *request);
bool observer_job_queued(struct loop *loop, const uv_req_t *request);
void observer_job_ran(struct loop *loop, const uv_req_t *request, uint64_t began);
void observer_job_over(struct loop *loop, const uv_req_t *request);

/* A new loop is ready: the environment may ask for it to be observed. */
void observer_loop_opened(struct loop *loop);

#endif
