/* Finding out why a loop makes no progress, or does not end. docs/diagnostics.md is the guide. */
#ifndef XUV_WATCHDOG_H
#define XUV_WATCHDOG_H

#include "observe.h"

#ifdef __cplusplus
extern "C" {
#endif

/** What a watchdog reports. Durations are in ns of real time: 0 for never, or 1 ms to a day. */
typedef struct xuv_watchdog_options_s {
  uint64_t stuck; /**< A callback that has run this long is reported, once, as it still runs. */
  uint64_t alive; /**< What keeps the loop alive is reported at this interval, while it runs. */
  xuv_notice_cb notice_cb; /**< NULL prints to stderr. XUV_NOTICE_STUCK and XUV_NOTICE_STACK come
                                on the watchdog's thread. */
  void *reserved[4];       /**< Must be NULL. */
} xuv_watchdog_options_t;

/** Gives `loop` a watchdog, which is a thread, in place of any that it has. It does not keep the
 *  loop alive, and ends when that closes. `stuck` has the loop observed, and works while it is.
 *  @return 0, UV_EINVAL for a closed loop or bad options, UV_ENOTSUP for a simulated loop,
 *          UV_ENOMEM, or the error of starting a thread. After an error an old watchdog stays. */
UV_EXTERN int xuv_watchdog_start(uv_loop_t *loop, const xuv_watchdog_options_t *options);

/** Ends the loop's watchdog, and waits for a notice that is under way.
 *  @return 0, or UV_EINVAL if it has none. */
UV_EXTERN int xuv_watchdog_stop(uv_loop_t *loop);

#ifdef __cplusplus
}
#endif

#endif
