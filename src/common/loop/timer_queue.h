/* The running timers of a loop, in the order in which they are due. */
#ifndef XUV_LOOP_TIMER_QUEUE_H
#define XUV_LOOP_TIMER_QUEUE_H

#include "loop/handle.h"
#include "loop/phases.h"

enum {
  TIMER_PRECISE = 0x100,  /* started by xuv_timer_start_ns(), so `repeat` is in ns */
  TIMER_OVERFLOW = 0x200, /* in the overflow list */
  TIMER_IN_LINE = 0x400,  /* in a line, or able to begin one */
  TIMER_FOLLOWS = 0x800,  /* and not at its head, so not in the heap */
  TIMER_DISTANT = 0x1000, /* due later than ns can count, which is never */
  TIMER_REPEATS = 0x2000, /* `repeat` is not 0 */
  TIMER_SLEEPER = 0x4000, /* it counts the time that the machine is suspended */
  TIMER_LINE_SHIFT = 24,  /* these flags hold its line's place in `line_ends` */
};

/* What a restart touches comes first, next to the handle's flags: with many timers, its cost is
 * that of the cache lines. */
struct timer {
  uv_handle_t handle;
  union {
    uint64_t deadline; /* ns */
    uint64_t due_ms;   /* if TIMER_DISTANT */
  };
  uint64_t order;
  uv_timer_cb callback;
  union {
    struct {
      union {
        struct timer *behind; /* while TIMER_IN_LINE */
        uint64_t key;         /* after that: a copy of its entry's */
      };
      union {
        struct timer *ahead; /* while TIMER_FOLLOWS */
        uint32_t index;      /* in the heap */
      };
    };
    struct list overflow;
  };
  uint64_t repeat;
};
OVERLAY(timer, uv_timer_t)

static inline uint64_t timer_deadline(const struct timer *timer) {
  return UNLIKELY(handle_has(timer, TIMER_DISTANT)) ? NEVER : timer->deadline;
}

/* Never fails. `timeout` only chooses the line to try. */
void timer_queue_add(struct timers *timers, struct timer *timer, uint64_t timeout);
void timer_queue_remove(struct timers *timers, struct timer *timer);

/* The timer's deadline has changed. */
void timer_queue_update(struct timers *timers, struct timer *timer);

/* Corrects the entries of the `advanced` timers, and empties that list. */
void timer_queue_settle(struct timers *timers);

/* timer_queue_update() for a timer that has a `key`. It touches neither the heap nor another timer.
 */
static inline void timer_queue_note(struct timers *timers, struct timer *timer) {
  if (timer->deadline >= timer->key)
    return;
  timers->advanced[timers->advanced_count++] = timer;
  if (timers->advanced_count == TIMERS_ADVANCED)
    timer_queue_settle(timers);
}

/* NULL if there is none. */
struct timer *timer_queue_first(struct timers *timers);

/* Cheap, and false only if no timer is due by `now`. */
static inline bool timer_queue_may_be_due(const struct timers *timers, uint64_t now) {
  return (timers->heap.count > 0 && timers->heap.entries[0].key <= now) ||
         timers->advanced_count > 0 || !list_is_empty(&timers->overflow);
}

#endif
