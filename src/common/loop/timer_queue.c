/* The order of timers: a heap, and two ways of sparing it.
 *
 * Timers started with the same timeout are due in the order of their starts, so they stand in a
 * line, of which only the head is in the heap. A timer that is restarted leaves its line for good.
 * From then on its entry may be earlier than it is: a deadline after the entry's is only stored in
 * the timer, and the entry is corrected if it ever reaches the top. A deadline before the entry's
 * is noted, and those entries are corrected together before the heap is next consulted. */
#include "loop/timer_queue.h"

#define LINE_FLAGS (TIMER_IN_LINE | TIMER_FOLLOWS | ~0U << TIMER_LINE_SHIFT)

static struct heap_entry entry_of(struct timer *timer) {
  return (struct heap_entry){timer_deadline(timer), timer->order, &timer->index};
}

/* Without memory for the heap, the timer goes to a list that is merely slow. */
static bool insert(struct timers *timers, struct timer *timer) {
  if (heap_insert(&timers->heap, entry_of(timer)))
    return true;
  handle_set(timer, TIMER_OVERFLOW);
  list_append(&timers->overflow, &timer->overflow);
  return false;
}

void timer_queue_add(struct timers *timers, struct timer *timer, uint64_t timeout) {
  unsigned line = (unsigned)timeout % TIMER_LINES;
  struct timer *last = timers->line_ends[line];
  timer->behind = NULL;
  if (last && timer_deadline(last) <= timer_deadline(timer)) {
    last->behind = timer;
    timer->ahead = last;
    handle_set(timer, TIMER_FOLLOWS);
  } else if (!insert(timers, timer)) {
    return;
  }
  handle_set(timer, TIMER_IN_LINE | line << TIMER_LINE_SHIFT);
  timers->line_ends[line] = timer;
}

/* Returns whether the timer still has an entry in the heap. */
static bool leave_line(struct timers *timers, struct timer *timer) {
  struct timer *ahead = handle_has(timer, TIMER_FOLLOWS) ? timer->ahead : NULL;
  struct timer *behind = timer->behind;
  struct timer **end = &timers->line_ends[timer->handle.flags >> TIMER_LINE_SHIFT];
  handle_clear(timer, LINE_FLAGS);
  if (*end == timer)
    *end = ahead;
  if (ahead)
    ahead->behind = behind;
  if (ahead && behind) {
    behind->ahead = ahead;
  } else if (behind) {
    PREFETCH(behind->behind);
    handle_clear(behind, TIMER_FOLLOWS);
    heap_replace(&timers->heap, timer->index, entry_of(behind));
  }
  return !ahead && !behind;
}

static void correct_entry(struct heap *heap, struct timer *timer) {
  timer->key = timer_deadline(timer);
  heap_replace(heap, timer->index, entry_of(timer));
}

void timer_queue_settle(struct timers *timers) {
  struct timer **end = timers->advanced + timers->advanced_count;
  for (struct timer **each = timers->advanced; each < end; each++)
    heap_prefetch(&timers->heap, (*each)->index);
  for (struct timer **each = timers->advanced; each < end; each++)
    if (timer_deadline(*each) < (*each)->key)
      correct_entry(&timers->heap, *each);
  timers->advanced_count = 0;
}

void timer_queue_remove(struct timers *timers, struct timer *timer) {
  timer_queue_settle(timers);
  if (handle_has(timer, TIMER_OVERFLOW))
    list_remove(&timer->overflow);
  else if (!handle_has(timer, TIMER_IN_LINE) || leave_line(timers, timer))
    heap_remove(&timers->heap, timer->index);
  handle_clear(timer, TIMER_OVERFLOW);
}

void timer_queue_update(struct timers *timers, struct timer *timer) {
  if (handle_has(timer, TIMER_IN_LINE) && !leave_line(timers, timer))
    insert(timers, timer);
  if (handle_has(timer, TIMER_OVERFLOW))
    return;
  timer->key = timers->heap.entries[timer->index].key;
  if (timer_deadline(timer) < timer->key)
    correct_entry(&timers->heap, timer);
}

static struct timer *first_in_heap(struct heap *heap) {
  while (heap->count > 0) {
    struct timer *timer = CONTAINER_OF(heap->entries[0].index, struct timer, index);
    if (timer->order == heap->entries[0].order)
      return timer;
    correct_entry(heap, timer);
  }
  return NULL;
}

struct timer *timer_queue_first(struct timers *timers) {
  timer_queue_settle(timers);
  struct timer *best = first_in_heap(&timers->heap);
  LIST_EACH(node, &timers->overflow) {
    struct timer *timer = CONTAINER_OF(node, struct timer, overflow);
    struct heap_entry candidate = entry_of(timer);
    struct heap_entry leader = best ? entry_of(best) : candidate;
    if (!heap_precedes(&leader, &candidate))
      best = timer;
  }
  return best;
}
