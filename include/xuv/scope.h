/* Scopes: one call ends a group of handles and requests, and one callback says when their memory
 * may be freed. All but xuv_work_is_cancelled() belongs to the loop's thread. */
#ifndef XUV_SCOPE_H
#define XUV_SCOPE_H

#include "../uv.h"

#ifdef __cplusplus
extern "C" {
#endif

/** A handle of type UV_HANDLE, which owns its members: handles, requests and other scopes. It has
 *  ended once uv_is_closing() says so, and is active while it has a deadline. */
typedef struct xuv_scope_s {
  UV_HANDLE_FIELDS
  int status; /**< Read-only: why it ended, and 0 until then. */
  uv_timer_t reserved_timer;
  void *reserved_more[36];
} xuv_scope_t;

/** Opens a scope. `close_cb`, which may be NULL, follows the callbacks of all its members: then
 *  they and the scope may be freed. uv_close() ends a scope with UV_ECANCELED, and its callback,
 *  unless that is NULL, takes the place of this one.
 *  @return 0, UV_EINVAL for a NULL loop or scope, or UV_ENOMEM. */
UV_EXTERN int xuv_scope_init(uv_loop_t *loop, xuv_scope_t *scope, uv_close_cb close_cb);

/** Makes an open handle or scope a member, until it has closed or is moved to another loop. It may
 *  still be closed by itself. `close_cb`, which may be NULL, is its close callback unless
 *  uv_close() is given another, or it is a scope that has its own.
 *  @return 0; UV_ECANCELED if the scope has ended; UV_EBUSY if the handle has a scope; UV_ELOOP if
 *          a scope would own itself; UV_EINVAL if it is closing or another loop's; or UV_ENOMEM. */
UV_EXTERN int xuv_scope_add_handle(xuv_scope_t *scope, uv_handle_t *handle, uv_close_cb close_cb);

/** Makes a request that has been started a member, until its callback. This allocates nothing, so
 *  it cannot fail for a new request in a scope that has not ended: check that before starting one.
 *  Requests on a member handle end with that, and need not be added.
 *  @return 0; UV_ECANCELED if the scope has ended; UV_EBUSY if the request has a scope; or
 *          UV_EINVAL if it is not in flight on the scope's loop. */
UV_EXTERN int xuv_scope_add_req(xuv_scope_t *scope, uv_req_t *req);

/** Closes the member handles, newest first, and cancels the member requests, as uv_cancel(),
 *  xuv_connect_cancel() and xuv_pump_abort() do. Member scopes end with the same `status`, which is
 *  the caller's to choose. No callback runs inside this call.
 *
 *  A look-up that is running gets UV_EAI_CANCELED at once, and the loop no longer waits for it.
 *  The scope waits for other jobs that are running, for a shutdown or a UDP send on a handle that
 *  stays open, and for uv_fs_close() and uv_fs_closedir(), which it never cancels.
 *  @return 0, or UV_EALREADY if it has ended, which leaves the first status. */
UV_EXTERN int xuv_scope_end(xuv_scope_t *scope, int status);

/** Ends the scope with UV_ETIMEDOUT in `timeout` ms. Calling this again moves the deadline, and 0
 *  removes it. A loop that is late first delivers what has happened meanwhile.
 *  @return 0, or UV_ECANCELED if the scope has ended. */
UV_EXTERN int xuv_scope_set_timeout(xuv_scope_t *scope, uint64_t timeout);

/** Makes the scope's callback wait for xuv_scope_release(): for work that must not be cancelled,
 *  or is no request. Holds are counted. A member's callback may take one even after the end, to
 *  clean up.
 *  @return 0, or UV_ECANCELED if the scope's callback is due already. */
UV_EXTERN int xuv_scope_hold(xuv_scope_t *scope);

/** Gives up one hold.
 *  @return 0, or UV_EINVAL if there is none. */
UV_EXTERN int xuv_scope_release(xuv_scope_t *scope);

/** For a work callback to ask, on its own thread: whether its scope has ended or uv_cancel() has
 *  been called. It may then return early. Having begun, it still ends with the status 0. */
UV_EXTERN int xuv_work_is_cancelled(const uv_work_t *req);

#ifdef __cplusplus
}
#endif

#endif
