/* Signals, delivered as callbacks from the loop. */
#ifndef UV_SIGNAL_H
#define UV_SIGNAL_H

#include "handle.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The signal has arrived. Every handle that watches it, in every loop, is called. */
typedef void (*uv_signal_cb)(uv_signal_t *handle, int signum);

/** Watches one signal. Windows has SIGINT, SIGBREAK, SIGHUP and SIGWINCH. */
struct uv_signal_s {
  UV_HANDLE_FIELDS
  uv_signal_cb signal_cb;
  int signum; /**< Read-only: the signal being watched, or 0. */
  UV__SIGNAL_TAIL
};

/** Prepares a stopped handle.
 *  @return 0 or an error. */
UV_EXTERN int uv_signal_init(uv_loop_t *loop, uv_signal_t *handle);

/** Watches `signum`, in place of any earlier signal.
 *  @return 0, or UV_EINVAL if it cannot be caught. */
UV_EXTERN int uv_signal_start(uv_signal_t *handle, uv_signal_cb signal_cb, int signum);

/** Like uv_signal_start(), but stops after one delivery. */
UV_EXTERN int uv_signal_start_oneshot(uv_signal_t *handle, uv_signal_cb signal_cb, int signum);

/** Stops watching. A signal that nothing watches gets back the action that it had before.
 *  @return 0. */
UV_EXTERN int uv_signal_stop(uv_signal_t *handle);

#ifdef __cplusplus
}
#endif

#endif
