/* Timers, for the library's own use. */
#ifndef XUV_LOOP_TIMER_H
#define XUV_LOOP_TIMER_H

#include "loop/handle.h"

/* A timer of the library's own, to use with uv_timer_start() and uv_timer_stop(). Once stopped it
 * may be freed, without uv_close(). Its callback is called directly, not through DISPATCH. */
void timer_init_internal(uv_loop_t *loop, uv_timer_t *handle);

/* Starts such a timer for a time of the loop's clock, in ns. */
void timer_start_at(uv_timer_t *handle, uv_timer_cb cb, uint64_t deadline);

#endif
