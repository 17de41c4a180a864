/* Runs one program, and holds the rules that apply to every kind of handle. */
#include <string.h>

#include "model.h"

enum {
  SLOTS = sizeof program.slots / sizeof(struct subject *),
  STEPS = 300,
  LONGEST_RUN = 4,       /* iterations of one UV_RUN_DEFAULT */
  SETTLING_RUNS = 20000, /* far more than any backlog needs */
  ITERATION_NS = 1000,   /* what one takes in a world, without waiting */
};

struct program program;

static struct {
  unsigned slot_count;
  unsigned steps_left;
  unsigned opened;
  unsigned closing;
  bool calling;      /* inside a call that is not uv_run() */
  uint64_t position; /* of the last callback, by iteration and phase */
  uv_idle_t idle;
  unsigned iterations_of_run;

  /* In a world */
  uv_check_t check;
  uint64_t awake_at;  /* when the program last ran */
  bool may_wait;      /* by the run's mode, and for want of uv_stop() */
  unsigned callbacks; /* in this run, and not of prepare and check handles */
} state;

uint64_t program_iteration(void) {
  uv_metrics_t metrics;
  uv_metrics_info(program.loop, &metrics);
  return metrics.loop_count;
}

void request_begin(struct subject *subject) {
  program.requests++;
  if (subject)
    subject->requests++;
}

void request_end(struct subject *subject) {
  REQUIRE(program.requests-- > 0);
  REQUIRE(!subject || subject->requests-- > 0);
}

static void verify(void) {
  unsigned holding = 0;
  for (unsigned i = 0; i < state.slot_count; i++) {
    struct subject *subject = program.slots[i];
    if (!subject)
      continue;
    REQUIRE(!uv_is_closing(&subject->as.handle));
    REQUIRE(!uv_has_ref(&subject->as.handle) == !subject->referenced);
    holding += subject->referenced && uv_is_active(&subject->as.handle);
    if (subject->kind->verify)
      subject->kind->verify(subject);
  }
  REQUIRE(program.loop->active_reqs.count == program.requests);
  REQUIRE(program.loop->active_handles == holding);
  REQUIRE(uv_loop_alive(program.loop) || holding + program.requests == 0);
}

static void on_close(uv_handle_t *handle) {
  struct subject *subject = (struct subject *)handle;
  callback_begin(PHASE_CLOSE);
  note(subject, "<- closed");
  REQUIRE(subject->closing && subject->requests == 0 && state.closing-- > 0);
  if (subject->kind->closed)
    subject->kind->closed(subject);
  memset(subject, 0xdd, subject->kind->size);
  free(subject);
  callback_end(NULL);
}

static void close_slot(unsigned slot) {
  struct subject *subject = program.slots[slot];
  note(subject, "close");
  program.slots[slot] = NULL;
  subject->closing = true;
  state.closing++;
  uv_close(&subject->as.handle, on_close);
  REQUIRE(uv_is_closing(&subject->as.handle) && !uv_is_active(&subject->as.handle));
  REQUIRE(uv_loop_alive(program.loop));
}

static void open_slot(unsigned slot) {
  const struct kind *kind = program.profile->slots[slot];
  struct subject *subject = calloc(1, kind->size);
  REQUIRE(subject);
  memset(&subject->as, 0xaa, sizeof subject->as);
  subject->kind = kind;
  subject->id = ++state.opened;
  subject->referenced = true;
  program.slots[slot] = subject;
  note(subject, "open");
  kind->open(subject);
}

static void act_on_slot(unsigned slot) {
  struct subject *subject = program.slots[slot];
  if (!subject) {
    /* libuv puts an async handle made during their callbacks out of the order of creation. */
    if (program.profile->slots[slot] != &async_kind || !program.running ||
        program.profile->nondeterministic)
      open_slot(slot);
  } else if (one_in(14)) {
    close_slot(slot);
  } else if (one_in(14)) {
    subject->referenced = one_in(2);
    note(subject, subject->referenced ? "ref" : "unref");
    (subject->referenced ? uv_ref : uv_unref)(&subject->as.handle);
  } else {
    subject->kind->act(subject);
  }
}

/* Only a host's own code can sleep in a world. */
static void pass_time(unsigned ms) {
  note(NULL, "%u ms pass", ms);
  if (!program.profile->world) {
    clock_advance(ms);
  } else if (program.running) {
    uv_sleep(ms);
    state.awake_at = uv_hrtime();
  }
}

static void act_on_loop(void) {
  if (one_in(6)) {
    note(NULL, "stop");
    uv_stop(program.loop);
    state.may_wait = false;
  } else if (one_in(3)) {
    note(NULL, "update the time");
    uv_update_time(program.loop);
  } else {
    pass_time(1 + pick(4));
  }
}

/* Callbacks favour their own handle, and all steps the first slot, which the profile is about. */
static void step(const struct subject *own) {
  unsigned slot = one_in(3) ? 0 : pick(state.slot_count);
  bool acts_on_own = own && one_in(2);
  for (unsigned i = 0; acts_on_own && i < state.slot_count; i++)
    if (program.slots[i] == own)
      slot = i;
  state.calling = true;
  if (one_in(8))
    act_on_loop();
  else if (program.profile->jobs && one_in(3))
    jobs_act();
  else
    act_on_slot(slot);
  state.calling = false;
  verify();
}

static void take_steps(const struct subject *own, unsigned count) {
  for (; count > 0 && state.steps_left > 0; count--) {
    state.steps_left--;
    step(own);
  }
}

static bool any_is_due(uint64_t time) {
  for (unsigned i = 0; i < state.slot_count; i++) {
    struct subject *subject = program.slots[i];
    if (subject && subject->kind->is_due && subject->kind->is_due(subject, time))
      return true;
  }
  return state.closing > 0;
}

/* Nothing has changed since a wait began, when the first callback after it asks this. */
static void check_any_wait(void) {
  uint64_t now = uv_hrtime();
  if (now > state.awake_at + ITERATION_NS)
    REQUIRE(state.may_wait && !any_is_due(now));
  state.awake_at = now;
}

void callback_begin(enum phase phase) {
  REQUIRE(program.running && !state.calling);
  state.callbacks += phase != PHASE_PREPARE && phase != PHASE_CHECK;
  if (program.profile->world)
    check_any_wait();
  if (phase == PHASE_ANY)
    return;
  uint64_t position = (program_iteration() + (phase < PHASE_POLL)) * 8 + phase;
  REQUIRE(position >= state.position);
  state.position = position;
}

void callback_end(struct subject *subject) {
  take_steps(subject, pick(3));
}

/* The clock is stopped, so a loop that waited would wait for ever. */
static void on_nonblocking_idle(uv_idle_t *idle) {
  if (++state.iterations_of_run == LONGEST_RUN)
    uv_stop(idle->loop);
}

static void on_world_check(uv_check_t *check) {
  check_any_wait();
  if (++state.iterations_of_run == LONGEST_RUN)
    uv_stop(check->loop);
}

static void on_sleepy_idle(uv_idle_t *idle) {
  (void)idle;
  pass_time(1);
}

static void run(uv_run_mode mode) {
  const struct world *world = program.profile->world;
  uint64_t before = program_iteration();
  unsigned steps = state.steps_left;
  bool must_iterate = uv_loop_alive(program.loop) && !program.loop->stop_flag;
  note(NULL, "run in mode %d, alive %d", mode, uv_loop_alive(program.loop));
  state.iterations_of_run = 0;
  state.callbacks = 0;
  state.may_wait = mode != UV_RUN_NOWAIT && !program.loop->stop_flag;
  if (mode != UV_RUN_NOWAIT && !world)
    uv_idle_start(&state.idle, on_nonblocking_idle);
  uv_update_time(program.loop); /* xuv does this in every mode, and libuv does not */
  program.runs++;
  program.run_began = world ? uv_now(program.loop) : clock_now();
  program.running = true;
  int alive = uv_run(program.loop, mode);
  program.running = false;
  uv_idle_stop(&state.idle);

  uint64_t iterations = program_iteration() - before;
  note(NULL, "returned %d", alive != 0);
  REQUIRE(mode == UV_RUN_DEFAULT ? iterations <= LONGEST_RUN : iterations == must_iterate);
  REQUIRE(!program.loop->stop_flag);
  /* A wait ends without a callback only if none can ever come. */
  if (world && state.may_wait && iterations > 0 && state.callbacks == 0 &&
      state.steps_left == steps)
    REQUIRE(!any_is_due(END_OF_TIME));
  verify();
  for (unsigned i = 0; iterations > 0 && i < state.slot_count; i++)
    if (program.slots[i] && program.slots[i]->kind->after_run)
      program.slots[i]->kind->after_run(program.slots[i]);
  if (iterations > 0)
    jobs_after_run();
}

/* With peers that read and nothing closed, all that was asked for must happen. */
static void drain_all(void) {
  uv_ref((uv_handle_t *)&state.idle);
  for (unsigned runs = 0;; runs++) {
    bool drained = jobs_drain();
    for (unsigned i = 0; i < state.slot_count; i++)
      if (program.slots[i] && program.slots[i]->kind->drain)
        drained &= program.slots[i]->kind->drain(program.slots[i]);
    if (drained && program.requests == 0)
      break;
    REQUIRE(runs < SETTLING_RUNS);
    uv_idle_start(&state.idle, program.profile->world ? on_sleepy_idle : on_nonblocking_idle);
    uv_update_time(program.loop);
    program.running = true;
    state.iterations_of_run = 0;
    uv_run(program.loop, UV_RUN_NOWAIT);
    program.running = false;
    if (runs > 100)
      uv_sleep(1); /* TCP may be waiting on a timer of the kernel's */
  }
  uv_idle_stop(&state.idle);
  uv_unref((uv_handle_t *)&state.idle);
}

static void finish(void) {
  if (one_in(2))
    drain_all();
  for (unsigned i = 0; i < state.slot_count; i++)
    if (program.slots[i])
      close_slot(i);
  uv_close((uv_handle_t *)&state.idle, NULL);
  uv_close((uv_handle_t *)&state.check, NULL);
  (void)jobs_drain();
  program.loop->stop_flag = 0;
  program.running = true;
  REQUIRE(uv_run(program.loop, UV_RUN_DEFAULT) == 0);
  REQUIRE(state.closing == 0 && program.requests == 0);
}

void program_run(const struct profile *profile) {
  memset(&state, 0, sizeof state);
  program = (struct program){.profile = profile};
  while (state.slot_count < SLOTS && profile->slots[state.slot_count])
    state.slot_count++;
  static uv_loop_t loop;
  program.loop = profile->world ? profile->world->open() : &loop;
  if (!profile->world && uv_loop_init(&loop) != 0)
    abort();
  uv_check_init(program.loop, &state.check);
  uv_unref((uv_handle_t *)&state.check);
  if (profile->world)
    uv_check_start(&state.check, on_world_check);
  uv_idle_init(program.loop, &state.idle);
  uv_unref((uv_handle_t *)&state.idle);

  for (state.steps_left = STEPS; state.steps_left > 0;) {
    take_steps(NULL, pick(8));
    run((uv_run_mode)pick(3));
  }
  finish();
  REQUIRE(uv_loop_close(program.loop) == 0);
  if (profile->world)
    profile->world->close();
}
