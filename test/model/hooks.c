/* Idle, prepare and check handles: once in each iteration for as long as they are active. */
#include "model.h"

struct hook {
  struct subject subject;
  bool active;
  uint64_t last_called;  /* in which iteration */
  uint64_t exempt_until; /* the last iteration in which it need not be called again */
};

static void on_turn(struct hook *hook, enum phase phase) {
  uint64_t iteration = program_iteration() + (phase < PHASE_POLL);
  callback_begin(phase);
  note(&hook->subject, "<- turn");
  REQUIRE(hook->active && !hook->subject.closing);
  REQUIRE(iteration > hook->last_called && iteration <= hook->exempt_until + 1);
  hook->last_called = hook->exempt_until = iteration;
  callback_end(&hook->subject);
}

static void on_idle(uv_idle_t *handle) {
  on_turn((struct hook *)handle, PHASE_IDLE);
}

static void on_prepare(uv_prepare_t *handle) {
  on_turn((struct hook *)handle, PHASE_PREPARE);
}

static void on_check(uv_check_t *handle) {
  on_turn((struct hook *)handle, PHASE_CHECK);
}

static void open_hook(struct subject *subject) {
  if (subject->kind == &idle_kind)
    REQUIRE(uv_idle_init(program.loop, &subject->as.idle) == 0);
  else if (subject->kind == &prepare_kind)
    REQUIRE(uv_prepare_init(program.loop, &subject->as.prepare) == 0);
  else
    REQUIRE(uv_check_init(program.loop, &subject->as.check) == 0);
}

static int set_active(struct subject *subject, bool on) {
  if (subject->kind == &idle_kind)
    return on ? uv_idle_start(&subject->as.idle, on_idle) : uv_idle_stop(&subject->as.idle);
  if (subject->kind == &prepare_kind)
    return on ? uv_prepare_start(&subject->as.prepare, on_prepare)
              : uv_prepare_stop(&subject->as.prepare);
  return on ? uv_check_start(&subject->as.check, on_check) : uv_check_stop(&subject->as.check);
}

static void act(struct subject *subject) {
  struct hook *hook = (struct hook *)subject;
  bool on = one_in(2);
  note(subject, on ? "start" : "stop");
  REQUIRE(set_active(subject, on) == 0);
  if (on && !hook->active)
    hook->exempt_until = program_iteration() + program.running;
  hook->active = on;
}

static void verify(struct subject *subject) {
  REQUIRE(!uv_is_active(&subject->as.handle) == !((struct hook *)subject)->active);
}

static void after_run(struct subject *subject) {
  const struct hook *hook = (struct hook *)subject;
  REQUIRE(!hook->active || hook->exempt_until >= program_iteration());
}

static bool is_active(struct subject *subject, uint64_t time) {
  (void)time;
  return ((struct hook *)subject)->active;
}

#define HOOK sizeof(struct hook), open_hook, act, .verify = verify, .after_run = after_run

const struct kind idle_kind = {"idle", HOOK, .is_due = is_active};
const struct kind prepare_kind = {"prepare", HOOK};
const struct kind check_kind = {"check", HOOK};
