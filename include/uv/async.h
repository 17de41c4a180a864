/* Waking a loop from another thread or from a signal handler. */
#ifndef UV_ASYNC_H
#define UV_ASYNC_H

#include "handle.h"

#ifdef __cplusplus
extern "C" {
#endif

/** A wake-up. It is active from its init until it is closed. */
struct uv_async_s {
  UV_HANDLE_FIELDS
  UV__ASYNC_TAIL
};

/** Runs on the loop's thread after one or more sends, and sees what was written before them. */
typedef void (*uv_async_cb)(uv_async_t *handle);

/** Prepares and starts the handle. `async_cb` may be NULL.
 *  @return 0 or an error. */
UV_EXTERN int uv_async_init(uv_loop_t *loop, uv_async_t *async, uv_async_cb async_cb);

/** Asks for the callback. Sends made before it runs merge into one. Thread-safe and
 *  async-signal-safe.
 *  @return 0. */
UV_EXTERN int uv_async_send(uv_async_t *async);

#ifdef __cplusplus
}
#endif

#endif
