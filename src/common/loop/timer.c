/* Timer handles, and the timer phase. */
#include "loop/timer.h"

#include "loop/timer_queue.h"

static uint64_t ns_to_ms_rounded_up(uint64_t ns) {
  return ns / NS_PER_MS + (ns % NS_PER_MS > 0);
}

static void unschedule(struct timers *timers, struct timer *timer) {
  timer_queue_remove(timers, timer);
  timers->precise -= handle_has(timer, TIMER_PRECISE);
  timers->sleepers -= handle_has(timer, TIMER_SLEEPER);
  handle_stop(timer);
}

/* Makes the timer due `ms` after the time `from`. */
static void schedule(struct loop *loop, struct timer *timer, uint64_t from, uint64_t ms) {
  uint64_t deadline = time_after(from, ms);
  if (UNLIKELY(handle_has(timer, TIMER_SLEEPER))) {
    loop->timers.on_sleeper_start(loop, deadline);
    loop->timers.sleepers += !handle_is_active(timer);
  }
  timer->deadline = deadline;
  handle_set_to(timer, TIMER_DISTANT, timer->deadline == NEVER);
  if (handle_has(timer, TIMER_DISTANT))
    timer->due_ms = saturating_add(from / NS_PER_MS, ms);
  timer->order = loop->timers.starts++;

  if (handle_is_active(timer)) {
    timer_queue_update(&loop->timers, timer);
  } else {
    timer_queue_add(&loop->timers, timer, ms);
    loop->timers.precise += handle_has(timer, TIMER_PRECISE);
    handle_start(timer);
  }
}

/* The usual restart is of an ordinary timer that has been restarted before. */
static inline bool is_usual_restart(const struct timer *timer, uint64_t ms) {
  enum {
    UNUSUAL = HANDLE_CLOSING | TIMER_PRECISE | TIMER_OVERFLOW | TIMER_IN_LINE | TIMER_DISTANT |
              TIMER_SLEEPER
  };
  return (timer->handle.flags & (HANDLE_ACTIVE | UNUSUAL)) == HANDLE_ACTIVE && ms <= UINT32_MAX &&
         !handle_loop(timer)->observer;
}

/* `repeat` may lie in a further cache line, which a timer that does not repeat is spared. */
static inline void set_repeat(struct timer *timer, uint64_t repeat) {
  if (UNLIKELY(repeat > 0 || handle_has(timer, TIMER_REPEATS))) {
    timer->repeat = repeat;
    handle_set_to(timer, TIMER_REPEATS, repeat > 0);
  }
}

static inline int prepare(struct timer *timer, uv_timer_cb cb, uint64_t repeat, bool precise) {
  if (!cb || handle_is_closing(timer))
    return UV_EINVAL;
  loop_check_thread(handle_loop(timer), timer, "start a timer");
  if (UNLIKELY(handle_has(timer, TIMER_PRECISE) != precise)) {
    uv_timer_stop((uv_timer_t *)timer);
    handle_set_to(timer, TIMER_PRECISE, precise);
  }
  timer->callback = cb;
  set_repeat(timer, repeat);
  return 0;
}

static void close_timer(uv_handle_t *handle) {
  uv_timer_stop((uv_timer_t *)handle);
}

static void describe(const uv_handle_t *handle, struct description *description) {
  const uv_timer_t *timer = (const uv_timer_t *)handle;
  description->callback = (any_function)timer_of(timer)->callback;
  description_add(description, "due in %.0f ms", (double)uv_timer_get_due_in(timer));
  if (uv_timer_get_repeat(timer) > 0)
    description_add(description, "and every %.0f ms", (double)uv_timer_get_repeat(timer));
}

int uv_timer_init(uv_loop_t *loop, uv_timer_t *handle) {
  static const struct handle_kind kind = {UV_TIMER, close_timer, NULL, describe, NULL};
  struct timer *timer = timer_of(handle);
  handle_init(loop, timer, &kind);
  timer->callback = NULL;
  timer->deadline = 0;
  timer->repeat = 0;
  return 0;
}

void timer_init_internal(uv_loop_t *loop, uv_timer_t *handle) {
  uv_timer_init(loop, handle);
  handle_make_internal(handle);
}

static NOINLINE int start(struct timer *timer, uv_timer_cb cb, uint64_t timeout, uint64_t repeat) {
  int error = prepare(timer, cb, repeat, false);
  if (!error)
    schedule(handle_loop(timer), timer, handle_loop(timer)->now, timeout);
  return error;
}

int uv_timer_start(uv_timer_t *handle, uv_timer_cb cb, uint64_t timeout, uint64_t repeat) {
  struct timer *timer = timer_of(handle);
  if (UNLIKELY(!cb || !is_usual_restart(timer, timeout)))
    return start(timer, cb, timeout, repeat);
  struct loop *loop = handle_loop(timer);
  set_repeat(timer, repeat);
  timer->callback = cb;
  timer->deadline = loop->now + timeout * NS_PER_MS;
  timer->order = loop->timers.starts++;
  timer_queue_note(&loop->timers, timer);
  return 0;
}

int xuv_timer_start_ns(uv_timer_t *handle, uv_timer_cb cb, uint64_t timeout, uint64_t repeat) {
  struct loop *loop = handle_loop(handle);
  int error = prepare(timer_of(handle), cb, repeat, true);
  if (error)
    return error;
  /* At this scale the time since the loop last read its clock is too much to ignore. */
  schedule(loop, timer_of(handle), saturating_add(clock_read(loop), timeout), 0);
  return 0;
}

void timer_start_at(uv_timer_t *handle, uv_timer_cb cb, uint64_t deadline) {
  (void)prepare(timer_of(handle), cb, 0, false);
  schedule(handle_loop(handle), timer_of(handle), LARGER(deadline, handle_loop(handle)->now), 0);
}

int uv_timer_stop(uv_timer_t *handle) {
  if (handle_is_active(handle))
    unschedule(&handle_loop(handle)->timers, timer_of(handle));
  return 0;
}

int uv_timer_again(uv_timer_t *handle) {
  const struct timer *timer = timer_of(handle);
  if (!timer->callback)
    return UV_EINVAL;
  if (timer->repeat > 0 && handle_has(timer, TIMER_PRECISE))
    xuv_timer_start_ns(handle, timer->callback, timer->repeat, timer->repeat);
  else if (timer->repeat > 0)
    uv_timer_start(handle, timer->callback, timer->repeat, timer->repeat);
  return 0;
}

void uv_timer_set_repeat(uv_timer_t *handle, uint64_t repeat) {
  set_repeat(timer_of(handle), handle_has(handle, TIMER_PRECISE) ? time_after(0, repeat) : repeat);
}

uint64_t uv_timer_get_repeat(const uv_timer_t *handle) {
  uint64_t repeat = timer_of(handle)->repeat;
  return handle_has(handle, TIMER_PRECISE) ? ns_to_ms_rounded_up(repeat) : repeat;
}

uint64_t uv_timer_get_due_in(const uv_timer_t *handle) {
  const struct timer *timer = timer_of(handle);
  uint64_t now = handle_loop(handle)->now;
  if (timer_deadline(timer) <= now)
    return 0;
  if (handle_has(timer, TIMER_PRECISE))
    return ns_to_ms_rounded_up(timer_deadline(timer) - now);
  return (handle_has(timer, TIMER_DISTANT) ? timer->due_ms : timer->deadline / NS_PER_MS) -
         now / NS_PER_MS;
}

uint64_t timers_next(struct loop *loop) {
  const struct timer *timer = timer_queue_first(&loop->timers);
  return timer ? timer_deadline(timer) : NEVER;
}

static void repeat_or_stop(struct loop *loop, struct timer *timer) {
  if (!handle_has(timer, TIMER_REPEATS)) {
    unschedule(&loop->timers, timer);
  } else if (handle_has(timer, TIMER_PRECISE)) {
    uint64_t late = loop->now - timer_deadline(timer);
    schedule(loop, timer, saturating_add(loop->now - late % timer->repeat, timer->repeat), 0);
  } else {
    schedule(loop, timer, loop->now, timer->repeat);
  }
}

/* A timer started during the pass sorts after all that were due when it began, and ends it. */
void timers_run(struct loop *loop) {
  struct timers *timers = &loop->timers;
  uint64_t now = loop->now;
  uint64_t started_before = timers->starts;
  while (timer_queue_may_be_due(timers, now)) {
    struct timer *timer = timer_queue_first(timers);
    if (timer_deadline(timer) > now || timer->order >= started_before)
      break;
    repeat_or_stop(loop, timer);
    if (handle_has(timer, HANDLE_INTERNAL))
      timer->callback((uv_timer_t *)timer);
    else
      DISPATCH(loop, "timer", timer->callback, (uv_timer_t *)timer);
  }
}
