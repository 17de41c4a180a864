/* Attaching an observer to a loop, and timing the loop's phases and callbacks. */
#include "observe/observer.h"

#include "base/memory.h"

/* A wait shorter than this was a poll that did not block, and is left out of the trace. */
#define SHORTEST_TRACED_WAIT UINT64_C(10000)

_Static_assert(PHASE_COUNT == XUV_PHASE_COUNT + 1, "the phases differ, beyond PHASE_NONE");

const char *xuv_phase_name(xuv_phase phase) {
  static const char *const names[XUV_PHASE_COUNT] = {"pending", "idle",  "prepare", "wait",
                                                     "poll",    "check", "close",   "timers"};
  return (unsigned)phase < XUV_PHASE_COUNT ? names[phase] : NULL;
}

void observer_trace_phase(struct observer *observer) {
  if (observer->phase != PHASE_NONE && !observer->span.name && trace_is_on())
    trace_open_span(&observer->span, xuv_phase_name((xuv_phase)(observer->phase - 1)),
                    observer->phase_began);
}

static void set_running(struct observer *observer, bool is_running) {
  atomic_store(&observer->runner, uv_thread_self());
  atomic_store(&observer->is_running, is_running);
}

static void end_phase(struct observer *observer, uint64_t now) {
  uint64_t spent = now - observer->phase_began;
  observer->phase_time[observer->phase] += spent;
  if (observer->phase != PHASE_WAIT)
    observer->busy += spent;
  else if (spent >= SHORTEST_TRACED_WAIT)
    observer_trace_phase(observer);
  if (observer->span.name)
    trace_close_span(&observer->span, now);
}

static void change_phase(struct observer *observer, enum phase phase) {
  uint64_t now = uv_hrtime();
  if (observer->phase != PHASE_NONE)
    end_phase(observer, now);
  if ((phase == PHASE_WAIT || phase == PHASE_NONE) && observer->busy > 0) {
    histogram_add(&observer->lag, observer->busy);
    observer->busy = 0;
  }
  if ((phase == PHASE_NONE) != (observer->phase == PHASE_NONE))
    set_running(observer, phase != PHASE_NONE);
  observer->phase = phase;
  observer->phase_began = now;
}

static void observer_phase(struct loop *loop, enum phase phase) {
  if (loop->depth > 1)
    return; /* a uv_run() inside a callback is part of that callback */
  change_phase(loop->observer, phase);

  /* A program is most often killed while it waits. */
  if (phase == PHASE_WAIT && trace_is_on() && uv_backend_timeout(loop->public) != 0)
    trace_flush();
}

static void stop_observing(struct loop *loop) {
  if (!loop->observer)
    return;
  change_phase(loop->observer, PHASE_NONE);
  observer_forget_calls(loop);
  loop->observer = NULL;
}

static void close_observer(struct loop *loop, struct loop_part *part) {
  struct observer *observer = CONTAINER_OF(part, struct observer, part);
  stop_observing(loop);
  if (trace_is_on())
    trace_flush();
  table_free(&observer->jobs);
  uv_mutex_destroy(&observer->lock);
  memory_free(observer);
}

/* A worker may have held the lock as the process forked. */
static int renew_lock(struct loop *loop, struct loop_part *part) {
  (void)part;
  return uv_mutex_init(&observer_of(loop)->lock);
}

static int add_observer(struct loop *loop) {
  static const struct observer_hooks hooks = {
      .phase = observer_phase,
      .enter = observer_enter,
      .leave = observer_leave,
      .own_call = observer_own_call,
      .connect_ending = observer_connect_ending,
      .close = observer_close,
      .trouble = observer_trouble,
      .check_thread = observer_check_thread,
      .check_request = observer_check_request,
      .job_queued = observer_job_queued,
      .job_ran = observer_job_ran,
      .job_over = observer_job_over,
  };
  struct observer *observer = memory_allocate_zeroed(1, sizeof *observer);
  int error = observer ? uv_mutex_init(&observer->lock) : UV_ENOMEM;
  if (error) {
    memory_free(observer);
    return error;
  }
  observer->part = (struct loop_part){close_observer, renew_lock};
  table_init(&observer->jobs);
  loop->parts[PART_OBSERVER] = &observer->part;
  loop->observer_hooks = &hooks;
  return 0;
}

int xuv_observe(uv_loop_t *public, const xuv_observe_options_t *options) {
  struct loop *loop = loop_of(public);
  if (!loop)
    return UV_EINVAL;
  if (!options) {
    stop_observing(loop);
    return 0;
  }
  if (options->flags & ~(unsigned)XUV_OBSERVE_CHECKED)
    return UV_EINVAL;
  int error = observer_of(loop) ? 0 : add_observer(loop);
  if (error)
    return error;
  loop->observer = observer_of(loop);
  loop->observer->options = *options;
  return 0;
}

static struct observer *observer_if_any(const uv_loop_t *loop) {
  return loop_of(loop) ? observer_of(loop_of(loop)) : NULL;
}

int xuv_stats(uv_loop_t *loop, xuv_stats_t *stats) {
  struct observer *observer = observer_if_any(loop);
  if (!observer || !stats)
    return UV_EINVAL;
  memcpy(stats->phase_time, &observer->phase_time[PHASE_PENDING], sizeof stats->phase_time);
  stats->callbacks = observer->callbacks;
  stats->lag = histogram_summary(&observer->lag);
  uv_mutex_lock(&observer->lock);
  stats->pool_wait = histogram_summary(&observer->pool_wait);
  uv_mutex_unlock(&observer->lock);
  return 0;
}

int xuv_stats_reset(uv_loop_t *loop) {
  struct observer *observer = observer_if_any(loop);
  if (!observer)
    return UV_EINVAL;
  memset(observer->phase_time, 0, sizeof observer->phase_time);
  memset(&observer->lag, 0, sizeof observer->lag);
  observer->callbacks = 0;
  uv_mutex_lock(&observer->lock);
  memset(&observer->pool_wait, 0, sizeof observer->pool_wait);
  uv_mutex_unlock(&observer->lock);
  return 0;
}
