/* Timers that count the machine's sleep. They are ordinary timers, whose deadlines are brought
 * forward by each suspension that the loop's clock has left out. */
#include "base/memory.h"
#include "loop/timer.h"
#include "loop/timer_queue.h"
#include "seam/suspend.h"

/* The loop is not woken to look more often than this. With no alarm it is woken this often. */
#define LOOK_INTERVAL NS_PER_SECOND

struct sleep_watch {
  struct loop_part part;
  uint64_t uncounted; /* as last applied */
  uint64_t next_look; /* or NEVER */
  uv_timer_t timer;   /* in place of the alarm */
};

static struct sleep_watch *watch_of(const struct loop *loop) {
  return (struct sleep_watch *)loop->parts[PART_SLEEP];
}

/* A sleep can be longer than the clock has run. Overdue timers then still keep their order. */
static uint64_t earlier(uint64_t deadline, uint64_t slept, uint64_t now) {
  if (slept <= now || deadline >= now + slept)
    return deadline - SMALLER(deadline, slept);
  return (uint64_t)((double)deadline / (double)(now + slept) * (double)now);
}

static void apply_sleep(struct loop *loop) {
  struct sleep_watch *watch = watch_of(loop);
  uint64_t uncounted;
  if (suspend_uncounted(&uncounted) != 0 || uncounted < watch->uncounted + 4 * SUSPEND_PRECISION)
    return;
  uint64_t slept = uncounted - watch->uncounted - SUSPEND_PRECISION; /* so that none is early */
  watch->uncounted = uncounted;
  watch->next_look = NEVER;
  if (loop->clock != XUV_CLOCK_REAL)
    return;
  LIST_EACH(node, loop_handles(loop)) {
    struct handle *handle = CONTAINER_OF(node, struct handle, link);
    if (handle->type == UV_TIMER && handle_is_active(handle) && handle_has(handle, TIMER_SLEEPER) &&
        !handle_has(handle, TIMER_DISTANT)) {
      struct timer *timer = timer_of((uv_timer_t *)handle);
      timer->deadline = earlier(timer->deadline, slept, loop->now);
      timer_queue_update(&loop->timers, timer);
    }
  }
}

static void look(struct loop *loop);

static void on_timer(uv_timer_t *timer) {
  look(handle_loop(timer));
}

static void look_by(struct loop *loop, uint64_t deadline) {
  struct sleep_watch *watch = watch_of(loop);
  uint64_t now = clock_read(loop);
  deadline = LARGER(deadline, now + LOOK_INTERVAL);
  if (deadline >= watch->next_look || loop->clock != XUV_CLOCK_REAL)
    return;
  if (!suspend_alarm(loop, deadline - now, look)) {
    deadline = now + LOOK_INTERVAL;
    timer_start_at(&watch->timer, on_timer, deadline);
  }
  watch->next_look = deadline;
}

/* No timer that counts sleep is due before the first timer of any kind. */
static void look(struct loop *loop) {
  watch_of(loop)->next_look = NEVER;
  uv_timer_stop(&watch_of(loop)->timer);
  apply_sleep(loop);
  if (loop->timers.sleepers > 0)
    look_by(loop, timers_next(loop));
}

static void on_sleeper_start(struct loop *loop, uint64_t deadline) {
  apply_sleep(loop);
  bool must_cover_all = watch_of(loop)->next_look == NEVER && loop->timers.sleepers > 0;
  look_by(loop, must_cover_all ? SMALLER(deadline, timers_next(loop)) : deadline);
}

static void close_part(struct loop *loop, struct loop_part *part) {
  uv_timer_stop(&watch_of(loop)->timer);
  memory_free(part);
}

static int watch_sleep(struct loop *loop) {
  uint64_t uncounted;
  int error = suspend_uncounted(&uncounted);
  if (error)
    return error;
  struct sleep_watch *watch = memory_allocate_zeroed(1, sizeof *watch);
  if (!watch)
    return UV_ENOMEM;
  watch->part.close = close_part;
  watch->uncounted = uncounted;
  watch->next_look = NEVER;
  timer_init_internal(loop->public, &watch->timer);
  loop->parts[PART_SLEEP] = &watch->part;
  loop->timers.on_sleeper_start = on_sleeper_start;
  return 0;
}

int xuv_timer_count_sleep(uv_timer_t *timer, int on) {
  if (handle_is_closing(timer))
    return UV_EINVAL;
  if (handle_is_active(timer))
    return UV_EBUSY;
  int error = on && !watch_of(handle_loop(timer)) ? watch_sleep(handle_loop(timer)) : 0;
  if (!error)
    handle_set_to(timer, TIMER_SLEEPER, on);
  return error;
}
