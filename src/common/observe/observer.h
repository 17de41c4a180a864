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

#endif
