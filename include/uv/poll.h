/* Readiness of a descriptor that other code reads and writes. */
#ifndef UV_POLL_H
#define UV_POLL_H

#include "handle.h"

#ifdef __cplusplus
extern "C" {
#endif

/** What to watch for, and what happened. */
enum uv_poll_event {
  UV_READABLE = 1,   /**< A read would not block. */
  UV_WRITABLE = 2,   /**< A write would not block. */
  UV_DISCONNECT = 4, /**< The peer has stopped sending. */
  UV_PRIORITIZED = 8 /**< Out-of-band data, or a sysfs change. */
};

/** Repeats for as long as `events` hold, and can be spurious. A negative `status` is an error. */
typedef void (*uv_poll_cb)(uv_poll_t *handle, int status, int events);

/** Watches one descriptor, which stays yours: stop or close the handle before closing it. */
struct uv_poll_s {
  UV_HANDLE_FIELDS
  uv_poll_cb poll_cb;
  UV__POLL_TAIL
};

/** Prepares to watch `fd`, on Windows a socket only, and makes it non-blocking.
 *  @return 0, UV_EEXIST if the loop already watches it, or an error if it cannot be polled. */
UV_EXTERN int uv_poll_init(uv_loop_t *loop, uv_poll_t *handle, int fd);

/** Like uv_poll_init(), for a socket. */
UV_EXTERN int uv_poll_init_socket(uv_loop_t *loop, uv_poll_t *handle, uv_os_sock_t socket);

/** Watches for a set of uv_poll_event, in place of any earlier set; 0 stops.
 *  @return 0, or UV_EEXIST if another handle of the loop watches the descriptor. */
UV_EXTERN int uv_poll_start(uv_poll_t *handle, int events, uv_poll_cb cb);

/** Stops watching. Events already collected are dropped.
 *  @return 0. */
UV_EXTERN int uv_poll_stop(uv_poll_t *handle);

#ifdef __cplusplus
}
#endif

#endif
