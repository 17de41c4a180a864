/* Task queues for language runtimes, ordered as process.nextTick, promise jobs and setImmediate
 * are in Node.js.
 *
 * On entry to uv_run() and after every callback the loop drains: all ticks run, then all
 * microtasks, and again until both queues are empty. Queued tasks keep the loop alive. All of
 * these calls belong to the loop's thread, and none allocates. */
#ifndef XUV_TASKS_H
#define XUV_TASKS_H

#include "../uv.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct xuv_task_s xuv_task_t;

/** The task is the caller's again: the callback may free it or queue it anew. */
typedef void (*xuv_task_cb)(xuv_task_t *task);

/** Owned by the caller, and must stay in place from being queued until its callback or its
 *  cancellation. It needs no initialisation. If several loops queue tasks, zeroing it keeps memory
 *  checkers quiet. */
struct xuv_task_s {
  void *data; /**< The user's; xuv never touches it. */
  void *reserved[7];
};

/** Runs `cb` at the next drain, before any microtask that has not begun.
 *  @return 0, UV_EINVAL for a NULL argument, or UV_EBUSY if the task is already queued. */
UV_EXTERN int xuv_next_tick(uv_loop_t *loop, xuv_task_t *task, xuv_task_cb cb);

/** Runs `cb` at the next drain, after the ticks. A tick queued by a microtask waits until no
 *  microtask is left.
 *  @return As xuv_next_tick(). */
UV_EXTERN int xuv_queue_microtask(uv_loop_t *loop, xuv_task_t *task, xuv_task_cb cb);

/** Runs `cb` in the check phase, after the check handles. The loop does not block meanwhile. An
 *  immediate queued by another waits for the next iteration.
 *  @return As xuv_next_tick(). */
UV_EXTERN int xuv_set_immediate(uv_loop_t *loop, xuv_task_t *task, xuv_task_cb cb);

/** Takes a tick, microtask or immediate off its queue. Its callback is not called.
 *  @return 0, or UV_EINVAL if it is not queued: it has begun, or was cancelled, or was posted. */
UV_EXTERN int xuv_task_cancel(xuv_task_t *task);

/** When a loop drains, besides on entry to uv_run(). */
typedef enum {
  XUV_DRAIN_AFTER_CALLBACK, /**< The default, as in Node.js 11 and later. */
  XUV_DRAIN_AFTER_PHASE     /**< After each phase of an iteration, as in Node.js 10. */
} xuv_drain_rule;

/** Selects the loop's rule, from the next callback on.
 *  @return 0, or UV_EINVAL for an unknown rule. */
UV_EXTERN int xuv_set_drain_rule(uv_loop_t *loop, xuv_drain_rule rule);

/** Runs a runtime's own job queue until it is empty. */
typedef void (*xuv_drain_cb)(uv_loop_t *loop, void *data);

/** Has `cb` called in every drain, after the microtasks, even if no task was queued. If it queues
 *  ticks or microtasks, they run and it is called again. NULL removes the hook. A hook does not
 *  keep the loop alive. */
UV_EXTERN void xuv_set_drain_hook(uv_loop_t *loop, xuv_drain_cb cb, void *data);

#ifdef __cplusplus
}
#endif

#endif
