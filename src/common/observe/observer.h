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

enum {
  MOST_FRAMES = 8 /* callbacks that are nested deeper count as part of the last of these */
};

/* A callback that is running. This is a copy, for a program with coroutines may move its stack. */
struct frame {
  struct call call;
  uintptr_t stack_address;
  unsigned depth;   /* the loop's */
  uint64_t noticed; /* the time of the callbacks inside it that have had a notice */
  bool is_own;

  /* These are filled in only while a notice may need them. */
  const uv_handle_t *handle; /* or NULL. It may have been freed once it `is_described`. */
  bool is_described;
  struct description about; /* with no type if nothing is known */
};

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
  struct name_cache names;

  unsigned calls; /* that are running */
  struct frame frames[MOST_FRAMES];
  const uv_connect_t *ending_connect; /* which the next frame describes already */

  /* A watchdog's, or NULL. It is told whenever the innermost frame changes, to NULL for none. */
  void (*on_frame)(struct loop *loop, const struct frame *frame);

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

/* Completes `notice` with a line of text, for `callback` or, if that is NULL, standard error. */
void notice_send(struct loop *loop, xuv_notice_cb callback, xuv_notice_t notice, const char *format,
                 ...);

/* `frame` ran for `duration` ns, which is over the threshold. */
void notice_slow_call(struct loop *loop, const struct frame *frame, uint64_t duration);
void notice_double_close(struct loop *loop, const uv_handle_t *handle);

/* Gives the current phase a place in the trace, if there is one. */
void observer_trace_phase(struct observer *observer);

/* Observing is about to stop, so the callbacks that are running will not be seen to return. */
void observer_forget_calls(struct loop *loop);

/* The members of `struct observer_hooks` that calls.c, notices.c and jobs.c supply. */
void observer_enter(struct loop *loop, struct call *call);
void observer_leave(struct loop *loop, const struct call *call);
void observer_own_call(struct loop *loop);
void observer_connect_ending(struct loop *loop, const uv_connect_t *request);
void observer_close(struct loop *loop, const uv_handle_t *handle);
void observer_trouble(struct loop *loop, const uv_handle_t *handle, const char *what, int error);
void observer_check_thread(struct loop *loop, const uv_handle_t *handle, const char *action);
int observer_check_request(struct loop *loop, const uv_req_t *request);
bool observer_job_queued(struct loop *loop, const uv_req_t *request);
void observer_job_ran(struct loop *loop, const uv_req_t *request, uint64_t began);
void observer_job_over(struct loop *loop, const uv_req_t *request);

#endif
