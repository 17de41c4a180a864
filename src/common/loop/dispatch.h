/* The one point through which user callbacks are called. Task queues and observers hang here. */
#ifndef XUV_LOOP_DISPATCH_H
#define XUV_LOOP_DISPATCH_H

#include "loop/loop.h"

/* Runs ticks, microtasks and the runtime's hook until all are empty. */
void tasks_drain(struct loop *loop);

/* Calls `callback(...)`, then the tasks that it queued. `kind` names it in traces. Afterwards
 * any handle may be closing, and a finished request may be gone. Only `alloc_cb` and `walk_cb`,
 * which run in the middle of an operation, are called directly. */
#define DISPATCH(state, kind, callback, ...)                                                       \
  do {                                                                                             \
    struct loop *dispatching = (state);                                                            \
    if (UNLIKELY(dispatching->simulator))                                                          \
      dispatching->simulator->note_call(dispatching, kind, (any_function)(callback));              \
    if (UNLIKELY(dispatching->observer)) {                                                         \
      struct call call = {kind, (any_function)(callback), 0};                                      \
      dispatching->observer_hooks->enter(dispatching, &call);                                      \
      (callback)(__VA_ARGS__);                                                                     \
      if (dispatching->observer)                                                                   \
        dispatching->observer_hooks->leave(dispatching, &call);                                    \
    } else {                                                                                       \
      (callback)(__VA_ARGS__);                                                                     \
    }                                                                                              \
    dispatching->clock_is_stale = true;                                                            \
    if (UNLIKELY(dispatching->drain_wanted))                                                       \
      tasks_drain(dispatching);                                                                    \
  } while (0)

/* Work that must not happen inside the call that caused it, such as that call's callback. */
struct deferred {
  struct list link;
  void (*run)(struct deferred *deferred);
};

static inline void deferred_init(struct deferred *deferred) {
  list_init(&deferred->link);
}

static inline void deferred_cancel(struct deferred *deferred) {
  list_remove(&deferred->link);
}

/* `queue` is the loop's `pending` or `trailing`. If `deferred` is queued already, it stays so. */
static inline void deferred_queue(struct list *queue, struct deferred *deferred,
                                  void (*run)(struct deferred *deferred)) {
  if (list_is_empty(&deferred->link)) {
    deferred->run = run;
    list_append(queue, &deferred->link);
  }
}

#endif
