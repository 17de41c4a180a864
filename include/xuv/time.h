/* Time in nanoseconds, timers that count the machine's sleep, and virtual time. */
#ifndef XUV_TIME_H
#define XUV_TIME_H

#include "../uv.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The loop's time, as uv_now() gives it, in nanoseconds. */
UV_EXTERN uint64_t xuv_now_ns(const uv_loop_t *loop);

/** As uv_timer_start(), in nanoseconds. The timer never fires early, and the loop waits as finely
 *  as the OS can. Repeats keep to the grid `timeout + n * repeat`: lateness does not add up, and
 *  periods that were missed altogether are skipped.
 *
 *  The other uv_timer_*() calls work on such a timer, and still use milliseconds, rounded up.
 *  @return 0, or UV_EINVAL if `cb` is NULL or the timer is closing. */
UV_EXTERN int xuv_timer_start_ns(uv_timer_t *timer, uv_timer_cb cb, uint64_t timeout,
                                 uint64_t repeat);

/** From its next start on, the timer also counts the time for which the machine is suspended, as a
 *  lease or a reminder must. One that falls due meanwhile fires within a second of waking, and a
 *  repeating one fires once. uv_now(), other timers and a virtual or manual clock are unchanged.
 *  @return 0, UV_EINVAL if the timer is closing, UV_EBUSY if it is running, UV_ENOMEM, or
 *          UV_ENOTSUP on NetBSD and illumos, which promise no such clock. */
UV_EXTERN int xuv_timer_count_sleep(uv_timer_t *timer, int on);

/** What moves a loop's time. uv_hrtime() is real, except on a simulated host. */
typedef enum {
  XUV_CLOCK_REAL,    /**< The OS's monotonic clock; the default. */
  XUV_CLOCK_VIRTUAL, /**< Jumps to the next timer when no I/O is ready and no job is pending. */
  XUV_CLOCK_MANUAL   /**< Only xuv_clock_advance(). */
} xuv_clock_mode;

/** Selects the loop's clock. Time goes on from where it stands, and running timers keep what they
 *  have left. With a manual clock a timer that is not due never ends a wait, so drive such a loop
 *  with UV_RUN_NOWAIT. A virtual clock does not wait for bytes on their way, such as those that
 *  Nagle's algorithm holds back; the sockets of xuv/simulation.h share their world's time.
 *  @return 0, or UV_EINVAL for an unknown mode, or UV_ENOTSUP on a simulated host. */
UV_EXTERN int xuv_set_clock(uv_loop_t *loop, xuv_clock_mode mode);

/** Moves a virtual or manual clock on by `ns`. Timers that fall due fire in the next timer phase,
 *  in the order of their deadlines; a repeating one fires once.
 *  @return 0, UV_EINVAL if the clock is real, UV_ENOTSUP on a simulated host, or UV_ERANGE past
 *  the year 290 of the loop's time. */
UV_EXTERN int xuv_clock_advance(uv_loop_t *loop, uint64_t ns);

#ifdef __cplusplus
}
#endif

#endif
