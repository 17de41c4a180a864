/* Timers: never early, never forgotten, and in the order of deadline and then of starting. */
#include "model.h"

struct timer {
  struct subject subject;
  bool active;
  bool ever_started;
  uint64_t due;
  uint64_t fraction; /* the ns beyond that, in a world */
  uint64_t order;
  uint64_t repeat;
  unsigned started_in; /* which uv_run(), or after which */
};

static void schedule(struct timer *timer, uint64_t timeout) {
  static uint64_t starts;
  uint64_t now = uv_now(program.loop);
  timer->active = timer->ever_started = true;
  timer->due = timeout > UINT64_MAX - now ? UINT64_MAX : now + timeout;
  const struct world *world = program.profile->world;
  timer->fraction =
      world && timer->due < UINT64_MAX ? world->loop_time(program.loop) % NS_PER_MS : 0;
  timer->order = starts++;
  timer->started_in = program.runs;
}

static bool precedes(const struct timer *a, const struct timer *b) {
  if (a->due != b->due)
    return a->due < b->due;
  return a->fraction != b->fraction ? a->fraction < b->fraction : a->order < b->order;
}

static bool is_first(const struct timer *timer) {
  for (size_t i = 0; i < sizeof program.slots / sizeof(struct subject *); i++) {
    const struct timer *other = (struct timer *)program.slots[i];
    if (other && other->subject.kind == &timer_kind && other->active && precedes(other, timer))
      return false;
  }
  return true;
}

static void on_timer(uv_timer_t *handle) {
  struct timer *timer = (struct timer *)handle;
  callback_begin(PHASE_TIMERS);
  note(&timer->subject, "<- fired, %u ms late", (unsigned)(uv_now(program.loop) - timer->due));
  REQUIRE(timer->active && !timer->subject.closing);
  REQUIRE(timer->due <= uv_now(program.loop));
  REQUIRE(is_first(timer));
  timer->active = false;
  if (timer->repeat > 0)
    schedule(timer, timer->repeat);
  callback_end(&timer->subject);
}

static void open_timer(struct subject *subject) {
  REQUIRE(uv_timer_init(program.loop, &subject->as.timer) == 0);
}

static void act(struct subject *subject) {
  struct timer *timer = (struct timer *)subject;
  uv_timer_t *handle = &subject->as.timer;
  switch (pick(8)) {
  case 0:
    note(subject, "stop");
    REQUIRE(uv_timer_stop(handle) == 0);
    timer->active = false;
    break;
  case 1:
    note(subject, "again");
    REQUIRE(uv_timer_again(handle) == (timer->ever_started ? 0 : UV_EINVAL));
    if (timer->ever_started && timer->repeat > 0)
      schedule(timer, timer->repeat);
    break;
  case 2:
    timer->repeat = pick(3);
    note(subject, "repeat every %u", (unsigned)timer->repeat);
    uv_timer_set_repeat(handle, timer->repeat);
    break;
  default: {
    uint64_t timeout = one_in(20) ? UINT64_MAX : pick(6);
    timer->repeat = one_in(3) ? pick(4) : 0;
    note(subject, "start %d, %u", (int)timeout, (unsigned)timer->repeat);
    REQUIRE(uv_timer_start(handle, on_timer, timeout, timer->repeat) == 0);
    schedule(timer, timeout);
  }
  }
}

static void verify(struct subject *subject) {
  const struct timer *timer = (struct timer *)subject;
  uint64_t now = uv_now(program.loop);
  uint64_t left = timer->due > now ? timer->due - now : 0;
  /* libuv stops all the due timers before it calls the first; xuv stops each at its turn. */
  if (!timer->active || left > 0 || !program.running)
    REQUIRE(!uv_is_active(&subject->as.handle) == !timer->active);
  REQUIRE(uv_timer_get_repeat(&subject->as.timer) == timer->repeat);
  if (!timer->active)
    return;
  REQUIRE(uv_timer_get_due_in(&subject->as.timer) == left);
  int wait = uv_backend_timeout(program.loop);
  REQUIRE(program.running || (wait >= 0 && (uint64_t)wait <= left + (timer->fraction > 0)));
}

static void after_run(struct subject *subject) {
  const struct timer *timer = (struct timer *)subject;
  REQUIRE(!timer->active || timer->started_in == program.runs ||
          timer->due + (timer->fraction > 0) > program.run_began);
}

static bool is_due(struct subject *subject, uint64_t time) {
  const struct timer *timer = (struct timer *)subject;
  return timer->active && timer->due < UINT64_MAX &&
         timer->due * NS_PER_MS + timer->fraction < time;
}

const struct kind timer_kind = {"timer",          sizeof(struct timer),   open_timer,      act,
                                .verify = verify, .after_run = after_run, .is_due = is_due};
