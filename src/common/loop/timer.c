/* Timers. A heap entry may be earlier than its timer: pushing a deadline later only stores it in
 * the timer, and the entry is corrected if it ever reaches the top. */
#include "loop/timer.h"

#include "loop/phases.h"

enum {
  TIMER_PRECISE = 0x100,  /* started by xuv_timer_start_ns(), so `repeat` is in ns */
  TIMER_OVERFLOW = 0x200, /* in the loop's overflow list, not its heap */
};

/* Split, so that any timeout in milliseconds is kept exactly. */
struct timer {
  uv_handle_t handle;
  uv_timer_cb callback;
  uint64_t due_ms;
  uint64_t order;
  uint32_t due_fraction; /* ns past `due_ms` */
  union {
    uint32_t index;
    struct list overflow;
  };
  uint64_t repeat;
};
OVERLAY(timer, uv_timer_t)

static uint64_t ms_to_ns(uint64_t ms) {
  return ms < NEVER / NS_PER_MS ? ms * NS_PER_MS : NEVER;
}

static uint64_t ns_to_ms_rounded_up(uint64_t ns) {
  return ns / NS_PER_MS + (ns % NS_PER_MS > 0);
}

static uint64_t deadline_of(const struct timer *timer) {
  return saturating_add(ms_to_ns(timer->due_ms), timer->due_fraction);
}

static struct heap_entry entry_of(struct timer *timer) {
  return (struct heap_entry){deadline_of(timer), timer->order, &timer->index};
}

static void unschedule(struct timers *timers, struct timer *timer) {
  if (handle_has(timer, TIMER_OVERFLOW))
    list_remove(&timer->overflow);
  else
    heap_remove(&timers->heap, timer->index);
  timers->precise -= handle_has(timer, TIMER_PRECISE);
  handle_clear(timer, TIMER_OVERFLOW);
  handle_stop(timer);
}

/* Starting a timer cannot fail, so without memory it goes to a list that is merely slow. */
static void enqueue(struct timers *timers, struct timer *timer) {
  if (!heap_insert(&timers->heap, entry_of(timer))) {
    handle_set(timer, TIMER_OVERFLOW);
    list_append(&timers->overflow, &timer->overflow);
  }
  timers->precise += handle_has(timer, TIMER_PRECISE);
  handle_start(timer);
}

/* Makes the timer due `ms` after the time `from`. */
static inline void schedule(struct loop *loop, struct timer *timer, uint64_t from, uint64_t ms) {
  uint64_t due_ms = saturating_add(from / NS_PER_MS, ms);
  uint32_t fraction = (uint32_t)(from % NS_PER_MS);
  bool sooner =
      due_ms < timer->due_ms || (due_ms == timer->due_ms && fraction < timer->due_fraction);
  timer->due_ms = due_ms;
  timer->due_fraction = fraction;
  timer->order = loop->timers.starts++;

  if (!handle_is_active(timer)) {
    enqueue(&loop->timers, timer);
  } else if (sooner && !handle_has(timer, TIMER_OVERFLOW)) {
    struct heap_entry entry = entry_of(timer);
    if (entry.key < loop->timers.heap.entries[timer->index].key)
      heap_replace(&loop->timers.heap, timer->index, entry);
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
  timer->repeat = repeat;
  return 0;
}

int uv_timer_init(uv_loop_t *loop, uv_timer_t *handle) {
  struct timer *timer = timer_of(handle);
  handle_init(loop, timer, UV_TIMER);
  timer->callback = NULL;
  timer->due_ms = 0;
  timer->due_fraction = 0;
  timer->repeat = 0;
  return 0;
}

void timer_init_internal(uv_loop_t *loop, uv_timer_t *handle) {
  uv_timer_init(loop, handle);
  handle_make_internal(handle);
}

int uv_timer_start(uv_timer_t *handle, uv_timer_cb cb, uint64_t timeout, uint64_t repeat) {
  int error = prepare(timer_of(handle), cb, repeat, false);
  if (!error)
    schedule(handle_loop(handle), timer_of(handle), handle_loop(handle)->now, timeout);
  return error;
}

int xuv_timer_start_ns(uv_timer_t *handle, uv_timer_cb cb, uint64_t timeout, uint64_t repeat) {
  struct loop *loop = handle_loop(handle);
  int error = prepare(timer_of(handle), cb, repeat, true);
  if (error)
    return error;
  /* At this scale the time since the loop last read its clock is too much to ignore. */
  uint64_t now = loop->clock == XUV_CLOCK_REAL ? uv_hrtime() + loop->clock_offset : loop->now;
  schedule(loop, timer_of(handle), saturating_add(now, timeout), 0);
  return 0;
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
  timer_of(handle)->repeat = handle_has(handle, TIMER_PRECISE) ? ms_to_ns(repeat) : repeat;
}

uint64_t uv_timer_get_repeat(const uv_timer_t *handle) {
  uint64_t repeat = timer_of(handle)->repeat;
  return handle_has(handle, TIMER_PRECISE) ? ns_to_ms_rounded_up(repeat) : repeat;
}

uint64_t uv_timer_get_due_in(const uv_timer_t *handle) {
  const struct timer *timer = timer_of(handle);
  uint64_t now = handle_loop(handle)->now;
  if (deadline_of(timer) <= now)
    return 0;
  if (handle_has(timer, TIMER_PRECISE))
    return ns_to_ms_rounded_up(deadline_of(timer) - now);
  return timer->due_ms - now / NS_PER_MS;
}

any_function timer_callback(const uv_timer_t *handle) {
  return (any_function)timer_of(handle)->callback;
}

static struct timer *nearest_in_heap(struct heap *heap) {
  while (heap->count > 0) {
    struct timer *timer = CONTAINER_OF(heap->entries[0].index, struct timer, index);
    if (timer->order == heap->entries[0].order)
      return timer;
    heap_replace(heap, 0, entry_of(timer));
  }
  return NULL;
}

static struct timer *nearest(struct timers *timers) {
  struct timer *best = nearest_in_heap(&timers->heap);
  LIST_EACH(node, &timers->overflow) {
    struct timer *timer = CONTAINER_OF(node, struct timer, overflow);
    struct heap_entry candidate = entry_of(timer);
    struct heap_entry leader = best ? entry_of(best) : candidate;
    if (!heap_precedes(&leader, &candidate))
      best = timer;
  }
  return best;
}

uint64_t timers_next(struct loop *loop) {
  const struct timer *timer = nearest(&loop->timers);
  return timer ? deadline_of(timer) : NEVER;
}

static void repeat_or_stop(struct loop *loop, struct timer *timer) {
  if (timer->repeat == 0) {
    unschedule(&loop->timers, timer);
  } else if (handle_has(timer, TIMER_PRECISE)) {
    uint64_t late = loop->now - deadline_of(timer);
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
  while (!list_is_empty(&timers->overflow) ||
         (timers->heap.count > 0 && timers->heap.entries[0].key <= now)) {
    struct timer *timer = nearest(timers);
    if (deadline_of(timer) > now || timer->order >= started_before)
      break;
    repeat_or_stop(loop, timer);
    if (handle_has(timer, HANDLE_INTERNAL))
      timer->callback((uv_timer_t *)timer);
    else
      DISPATCH(loop, "timer", timer->callback, (uv_timer_t *)timer);
  }
}
