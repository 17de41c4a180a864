/* uv_run(): the iteration, and what keeps it going. */
#include <limits.h>

#include "loop/dispatch.h"
#include "loop/phases.h"

/* Deferred callbacks that defer more get this many rounds per poll, so they starve nothing. */
enum {
  PENDING_ROUNDS = 8
};

static bool is_alive(struct loop *loop) {
  return loop->public->active_handles > 0 || loop->public->active_reqs.count > 0 || loop->closing ||
         loop->closing_held > 0 || loop->tasks.queued > 0 || !list_is_empty(&loop->pending) ||
         atomic_load_relaxed(&loop->posts) > 0 || atomic_load_relaxed(&loop->references) > 0;
}

static bool has_idle_or_pending(const struct loop *loop) {
  return !list_is_empty(&loop->hooks[HOOK_IDLE]) || !list_is_empty(&loop->pending);
}

static bool may_block(struct loop *loop) {
  return !has_idle_or_pending(loop) && !loop->public->stop_flag && !loop->closing &&
         loop->tasks.queued == 0 && list_is_empty(&loop->trailing) && is_alive(loop);
}

static inline void deferred_run(struct list *queue) {
  if (list_is_empty(queue))
    return;
  struct list batch;
  list_move(queue, &batch);
  for (struct list *node; (node = list_take(&batch));) {
    struct deferred *deferred = CONTAINER_OF(node, struct deferred, link);
    deferred->run(deferred);
  }
}

static inline void phase_enter(struct loop *loop, enum phase phase) {
  if (UNLIKELY(loop->tasks.queued > 0 || loop->tasks.rule == XUV_DRAIN_AFTER_PHASE))
    tasks_end_phase(loop);
  phase_note(loop, phase);
}

static inline void run_until_wait(struct loop *loop) {
  phase_enter(loop, PHASE_PENDING);
  deferred_run(&loop->pending);

  phase_enter(loop, PHASE_IDLE);
  hooks_run(loop, HOOK_IDLE);

  phase_enter(loop, PHASE_PREPARE);
  hooks_run(loop, HOOK_PREPARE);

  phase_enter(loop, PHASE_WAIT);
  loop->metrics.iterations++;
}

static inline void run_from_wait(struct loop *loop, bool may_wait) {
  poll_for_io(loop, may_wait);
  for (int round = 0; round < PENDING_ROUNDS && !list_is_empty(&loop->pending); round++)
    deferred_run(&loop->pending);

  phase_enter(loop, PHASE_CHECK);
  hooks_run(loop, HOOK_CHECK);
  immediates_run(loop);

  phase_enter(loop, PHASE_CLOSE);
  closing_run(loop);

  phase_enter(loop, PHASE_TIMERS);
  clock_refresh(loop);
  timers_run(loop);
  deferred_run(&loop->trailing);
}

static void run_iteration(struct loop *loop, uv_run_mode mode) {
  bool mode_blocks = mode == UV_RUN_DEFAULT || (mode == UV_RUN_ONCE && !has_idle_or_pending(loop));
  run_until_wait(loop);
  run_from_wait(loop, mode_blocks && may_block(loop));
}

/* The poll reads the clock anyway, so it is read before only if a callback could see it. */
static bool poll_comes_first(struct loop *loop) {
  return may_block(loop) && list_is_empty(&loop->hooks[HOOK_PREPARE]) && !loop->tasks.hook &&
         !loop->observer;
}

static bool run(struct loop *loop, uv_run_mode mode) {
  loop->clock_is_stale = true;
  if (!poll_comes_first(loop))
    clock_update(loop);
  phase_note(loop, PHASE_PENDING);
  if (UNLIKELY(loop->tasks.queued > 0 || loop->tasks.hook))
    tasks_drain(loop);

  bool alive = is_alive(loop);
  if (mode == UV_RUN_DEFAULT && alive && !loop->public->stop_flag) {
    phase_note(loop, PHASE_TIMERS);
    clock_refresh(loop);
    timers_run(loop);
  }
  bool stopped_first = alive && loop->public->stop_flag; /* then libuv does not look again */
  while (alive && !loop->public->stop_flag) {
    run_iteration(loop, mode);
    alive = is_alive(loop);
    if (mode != UV_RUN_DEFAULT)
      break;
  }
  phase_enter(loop, PHASE_NONE);
  return stopped_first || is_alive(loop);
}

int loop_run(struct loop *loop, uv_run_mode mode) {
  loop_check_thread(loop, NULL, "run the loop");
  bool inside_a_task = loop->tasks.draining;
  loop->tasks.draining = false;
  loop->depth++;
  mailbox_awake(loop);

  bool alive = run(loop, mode);

  if (loop->public->stop_flag) /* written only then: programs read it from other threads */
    loop->public->stop_flag = 0;
  loop->tasks.draining = inside_a_task;
  if (--loop->depth > 0)
    return alive;
  if (loop->on_caught_up && loop->jobs > 0)
    loop->on_caught_up(loop);
  if (loop->closed)
    loop_destroy(loop);
  else
    mailbox_leave(loop);
  return alive;
}

int uv_run(uv_loop_t *public, uv_run_mode mode) {
  struct loop *loop = loop_of(public);
  return UNLIKELY(loop->simulator) ? loop->simulator->run(loop, mode) : loop_run(loop, mode);
}

bool loop_take_turn(struct loop *loop, bool was_waiting) {
  loop->depth++;
  mailbox_awake(loop);
  clock_update(loop);
  if (was_waiting) {
    run_from_wait(loop, false);
  } else {
    phase_note(loop, PHASE_PENDING);
    tasks_drain(loop);
    phase_note(loop, PHASE_TIMERS);
    timers_run(loop);
  }
  bool waits = is_alive(loop) && !loop->public->stop_flag;
  if (waits)
    run_until_wait(loop);
  phase_enter(loop, PHASE_NONE);
  if (--loop->depth == 0 && loop->closed)
    loop_destroy(loop);
  return waits;
}

uint64_t loop_next_turn(struct loop *loop) {
  mailbox_awake(loop);
  bool has_mail = !mailbox_sleep(loop);
  if (!is_alive(loop))
    return NEVER;
  return has_mail || !may_block(loop) ? 0 : timers_next(loop);
}

void uv_stop(uv_loop_t *loop) {
  if (loop_of(loop))
    loop_check_thread(loop_of(loop), NULL, "stop the loop");
  loop->stop_flag = 1;
}

int uv_loop_alive(const uv_loop_t *loop) {
  return loop_of(loop) && is_alive(loop_of(loop));
}

int uv_backend_fd(const uv_loop_t *public) {
  struct loop *loop = loop_of(public);
  return loop && !loop->simulator ? poller_fd(&loop->poller) : -1;
}

int uv_backend_timeout(const uv_loop_t *public) {
  struct loop *loop = loop_of(public);
  if (!may_block(loop))
    return 0;
  uint64_t deadline = timers_next(loop);
  if (deadline <= loop->now)
    return 0;
  if (deadline == NEVER && loop->timers.heap.count == 0)
    return -1;
  if (loop->clock != XUV_CLOCK_REAL && !loop->simulator)
    return loop->clock == XUV_CLOCK_VIRTUAL && loop->jobs == 0 ? 0 : -1;
  return (int)SMALLER((deadline - loop->now - 1) / NS_PER_MS + 1, INT_MAX);
}
