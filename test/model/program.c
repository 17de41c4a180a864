/* Runs one program, and holds the rules that apply to every kind of handle. */
#include <string.h>

#include "model.h"

enum {
  SLOTS = sizeof program.slots / sizeof(struct subject *),
  STEPS = 300,
  LONGEST_RUN = 4,       /* iterations of one UV_RUN_DEFAULT */
  SETTLING_RUNS = 20000, /* far more than any backlog needs */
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
} state;

uint64_t program_iteration(void) {
  uv_metrics_t metrics;
  uv_metrics_info(&program.loop, &metrics);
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
  REQUIRE(program.loop.active_reqs.count == program.requests);
  REQUIRE(program.loop.active_handles == holding);
  REQUIRE(uv_loop_alive(&program.loop) || holding + program.requests == 0);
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
  REQUIRE(uv_loop_alive(&program.loop));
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

static void act_on_loop(void) {
  if (one_in(6)) {
    note(NULL, "stop");
    uv_stop(&program.loop);
  } else if (one_in(3)) {
    note(NULL, "update the time");
    uv_update_time(&program.loop);
  } else {
    unsigned ms = 1 + pick(4);
    note(NULL, "%u ms pass", ms);
    clock_advance(ms);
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

void callback_begin(enum phase phase) {
  REQUIRE(program.running && !state.calling);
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

static void run(uv_run_mode mode) {
  uint64_t before = program_iteration();
  bool must_iterate = uv_loop_alive(&program.loop) && !program.loop.stop_flag;
  note(NULL, "run in mode %d, alive %d", mode, uv_loop_alive(&program.loop));
  state.iterations_of_run = 0;
  if (mode != UV_RUN_NOWAIT)
    uv_idle_start(&state.idle, on_nonblocking_idle);
  uv_update_time(&program.loop); /* xuv does this in every mode, and libuv does not */
  program.runs++;
  program.run_began = clock_now();
  program.running = true;
  int alive = uv_run(&program.loop, mode);
  program.running = false;
  uv_idle_stop(&state.idle);

  uint64_t iterations = program_iteration() - before;
  note(NULL, "returned %d", alive != 0);
  REQUIRE(mode == UV_RUN_DEFAULT ? iterations <= LONGEST_RUN : iterations == must_iterate);
  REQUIRE(!program.loop.stop_flag);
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
    uv_idle_start(&state.idle, on_nonblocking_idle);
    uv_update_time(&program.loop);
    program.running = true;
    state.iterations_of_run = 0;
    uv_run(&program.loop, UV_RUN_NOWAIT);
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
  (void)jobs_drain();
  program.loop.stop_flag = 0;
  program.running = true;
  REQUIRE(uv_run(&program.loop, UV_RUN_DEFAULT) == 0);
  REQUIRE(state.closing == 0 && program.requests == 0);
}

void program_run(const struct profile *profile) {
  memset(&state, 0, sizeof state);
  program = (struct program){.profile = profile};
  while (state.slot_count < SLOTS && profile->slots[state.slot_count])
    state.slot_count++;
  if (uv_loop_init(&program.loop) != 0)
    abort();
  uv_idle_init(&program.loop, &state.idle);
  uv_unref((uv_handle_t *)&state.idle);

  for (state.steps_left = STEPS; state.steps_left > 0;) {
    take_steps(NULL, pick(8));
    run((uv_run_mode)pick(3));
  }
  finish();
  REQUIRE(uv_loop_close(&program.loop) == 0);
}
