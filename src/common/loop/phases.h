/* The steps of an iteration, and what else the files of loop/ ask of each other. */
#ifndef XUV_LOOP_PHASES_H
#define XUV_LOOP_PHASES_H

#include "loop/loop.h"

#define NEVER UINT64_MAX

void clock_update(struct loop *loop);

/* The same, unless no user code has run since. */
static inline void clock_refresh(struct loop *loop) {
  if (loop->clock_is_stale)
    clock_update(loop);
}

/* The nearest deadline by the loop's clock, or NEVER. */
uint64_t timers_next(struct loop *loop);
void timers_run(struct loop *loop);

void hooks_call(struct loop *loop, enum hook_kind kind);

static inline void hooks_run(struct loop *loop, enum hook_kind kind) {
  if (!list_is_empty(&loop->hooks[kind]))
    hooks_call(loop, kind);
}

void immediates_run(struct loop *loop);
void closing_run(struct loop *loop);

/* Runs the I/O callbacks and delivers the mail; first waits for some, or a timer, if it may. */
void poll_for_io(struct loop *loop, bool may_block);

/* The `deliver` of an async handle's mail. It only notes the handle for asyncs_run(). */
void async_deliver(struct loop *loop, struct mail *mail);

/* Calls the async handles whose mail has just been delivered. If `others_may_join`, it looks for
 * more of them in the mail that has not. */
void asyncs_run(struct loop *loop, bool others_may_join);

/* Leaves the handles that asyncs_run() would call to the next poll. */
void asyncs_put_off(struct loop *loop);
void asyncs_after_fork(struct loop *loop);

/* Drains, if the loop's rule says to or a tick or microtask was left over. */
void tasks_end_phase(struct loop *loop);

/* uv_run(), whatever the loop. */
int loop_run(struct loop *loop, uv_run_mode mode);

/* For a world, which does its hosts' waiting. The first runs a live loop up to its next wait: from
 * the end of the last one if it `was_waiting`, else from the start of uv_run(). It returns whether
 * the loop waits now. The second gives the time at which the loop must run again, or NEVER. */
bool loop_take_turn(struct loop *loop, bool was_waiting);
uint64_t loop_next_turn(struct loop *loop);

/* One round of xuv_loop_drain(), without the run. */
void loop_close_handles(struct loop *loop, uv_close_cb close_cb);

/* Frees a closed loop's state. */
void loop_destroy(struct loop *loop);

static inline void phase_note(struct loop *loop, enum phase phase) {
  if (UNLIKELY(loop->observer))
    loop->observer_hooks->phase(loop, phase);
}

#endif
