/* Timers. They never fire early, and equal deadlines fire in the order they were started. */
#ifndef UV_TIMER_H
#define UV_TIMER_H

#include "handle.h"

#ifdef __cplusplus
extern "C" {
#endif

/** A timer. */
struct uv_timer_s {
  UV_HANDLE_FIELDS
  UV__TIMER_TAIL
};

/** The timer is due. A repeating timer has already been started again. */
typedef void (*uv_timer_cb)(uv_timer_t *handle);

/** Prepares a stopped timer.
 *  @return 0. */
UV_EXTERN int uv_timer_init(uv_loop_t *loop, uv_timer_t *handle);

/** Calls `cb` after `timeout` ms, then every `repeat` ms unless that is 0. Restarts a running
 *  timer.
 *  @return 0, or UV_EINVAL if `cb` is NULL or the timer is closing. */
UV_EXTERN int uv_timer_start(uv_timer_t *handle, uv_timer_cb cb, uint64_t timeout, uint64_t repeat);

/** Stops the timer if it is running.
 *  @return 0. */
UV_EXTERN int uv_timer_stop(uv_timer_t *handle);

/** Restarts a repeating timer with its interval as the timeout; leaves any other alone.
 *  @return 0, or UV_EINVAL if it was never started. */
UV_EXTERN int uv_timer_again(uv_timer_t *handle);

/** Sets the interval in ms. The deadline already set does not change. */
UV_EXTERN void uv_timer_set_repeat(uv_timer_t *handle, uint64_t repeat);

/** The interval in ms, or 0. */
UV_EXTERN uint64_t uv_timer_get_repeat(const uv_timer_t *handle);

/** Milliseconds from uv_now() to the deadline, or 0 if that has passed. */
UV_EXTERN uint64_t uv_timer_get_due_in(const uv_timer_t *handle);

#ifdef __cplusplus
}
#endif

#endif
