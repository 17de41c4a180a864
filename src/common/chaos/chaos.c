/* Attaching chaos to a loop, its random choices, and the order of a poll's events. */
#include "chaos/chaos.h"

#include "base/memory.h"
#include "base/splitmix.h"
#include "loop/timer.h"

size_t chaos_choose(struct chaos *chaos, enum choice choice, size_t count) {
  return (size_t)(splitmix_next(&chaos->generators[choice]) % count);
}

static void shuffle(struct loop *loop, struct poller_event *events, unsigned count) {
  for (; count > 1; count--) {
    struct poller_event *chosen = &events[chaos_choose(chaos_of(loop), CHOICE_EVENTS, count)];
    struct poller_event last = events[count - 1];
    events[count - 1] = *chosen;
    *chosen = last;
  }
}

/* Nothing is held by now, since each job, exit and write has a request or an open handle. */
static void close_chaos(struct loop *loop, struct loop_part *part) {
  struct chaos *chaos = (struct chaos *)part;
  assert(!chaos->held && list_is_empty(&chaos->exits));
  uv_timer_stop(&chaos->timer);
  loop->chaos = NULL;
  memory_free(chaos);
}

static struct chaos *attach(struct loop *loop) {
  static const struct chaos_hooks hooks = {
      .read = chaos_read,
      .write = chaos_write,
      .try_write = chaos_try_write,
      .shuffle = shuffle,
      .delay_job = chaos_delay_job,
      .delay_exit = chaos_delay_exit,
      .forget_exit = chaos_forget_exit,
      .end_delays = chaos_end_delays,
  };
  struct chaos *chaos = memory_allocate_zeroed(1, sizeof *chaos);
  if (!chaos)
    return NULL;
  chaos->part.close = close_chaos;
  chaos->loop = loop;
  chaos->held_end = &chaos->held;
  timer_init_internal(loop->public, &chaos->timer);
  list_init(&chaos->exits);
  loop->parts[PART_CHAOS] = &chaos->part;
  loop->chaos = &hooks;
  return chaos;
}

int xuv_chaos_start(uv_loop_t *public, uint64_t seed) {
  struct loop *loop = public ? loop_of(public) : NULL;
  if (!loop || loop->simulator)
    return loop ? UV_ENOTSUP : UV_EINVAL;
  struct chaos *chaos = chaos_of(loop) ? chaos_of(loop) : attach(loop);
  if (!chaos)
    return UV_ENOMEM;
  for (enum choice choice = 0; choice < CHOICE_COUNT; choice++)
    chaos->generators[choice] = splitmix_next(&seed);
  return 0;
}
