/* The one point through which user callbacks are called. Task queues and observers hang here. */
#ifndef XUV_LOOP_DISPATCH_H
#define XUV_LOOP_DISPATCH_H

#include "loop/loop.h"

/* Runs ticks, microtasks and the runtime's hook until all are empty. */
void tasks_drain(struct loop *loop);

#define FIRST_OF(first, ...) first

/* Runs `statement`, which calls `callback` about `subject`, in the sight of any observer. */
#define OBSERVED(loop, kind, callback, subject, is_inline, statement)                              \
  do {                                                                                             \
    if (UNLIKELY((loop)->observer)) {                                                              \
      struct call call = {                                                                         \
          kind, (any_function)(callback), subject, SUBJECT_KIND(subject), is_inline, 0, 0};        \
      (loop)->observer_hooks->enter(loop, &call);                                                  \
      statement;                                                                                   \
      if ((loop)->observer)                                                                        \
        (loop)->observer_hooks->leave(loop, &call);                                                \
    } else {                                                                                       \
      statement;                                                                                   \
    }                                                                                              \
  } while (0)

/* For a user's function that runs in the middle of an operation on `handle`, as `alloc_cb` does. */
#define CALL_INLINE(handle, kind, callback, statement)                                             \
  do {                                                                                             \
    struct loop *calling = loop_of((handle)->loop);                                                \
    OBSERVED(calling, kind, callback, handle, true, statement);                                    \
  } while (0)

/* Each callback of the library's own begins with this, so that no notice names it. */
static inline void dispatch_is_own(const uv_loop_t *public) {
  struct loop *loop = loop_of(public);
  if (UNLIKELY(loop->observer))
    loop->observer_hooks->own_call(loop);
}

/* Calls `callback(...)`, then the tasks that it queued. `kind` names it in traces. Afterwards
 * any handle may be closing, and a finished request may be gone. */
#define DISPATCH(state, kind, callback, ...)                                                       \
  do {                                                                                             \
    struct loop *dispatching = (state);                                                            \
    if (UNLIKELY(dispatching->simulator))                                                          \
      dispatching->simulator->note_call(dispatching, kind, (any_function)(callback));              \
    OBSERVED(dispatching, kind, callback, FIRST_OF(__VA_ARGS__, 0), false,                         \
             (callback)(__VA_ARGS__));                                                             \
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
