/* Handles that call back once in every iteration: idle, prepare, then (after I/O) check. */
#ifndef UV_HOOKS_H
#define UV_HOOKS_H

#include "handle.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Runs before the prepare handles. While one is active the loop does not wait for I/O. */
struct uv_idle_s {
  UV_HANDLE_FIELDS
  void *reserved_words[3];
};

/** Runs just before the loop waits for I/O. */
struct uv_prepare_s {
  UV_HANDLE_FIELDS
  void *reserved_words[3];
};

/** Runs just after the I/O callbacks. */
struct uv_check_s {
  UV_HANDLE_FIELDS
  void *reserved_words[3];
};

/** An idle handle's turn. */
typedef void (*uv_idle_cb)(uv_idle_t *handle);

/** A prepare handle's turn. */
typedef void (*uv_prepare_cb)(uv_prepare_t *handle);

/** A check handle's turn. */
typedef void (*uv_check_cb)(uv_check_t *handle);

/** Prepares a stopped idle handle.
 *  @return 0. */
UV_EXTERN int uv_idle_init(uv_loop_t *loop, uv_idle_t *idle);

/** Calls `cb` in every iteration. An active handle keeps the callback it has.
 *  @return 0, or UV_EINVAL if `cb` is NULL. */
UV_EXTERN int uv_idle_start(uv_idle_t *idle, uv_idle_cb cb);

/** Stops the handle if it is active.
 *  @return 0. */
UV_EXTERN int uv_idle_stop(uv_idle_t *idle);

/** Prepares a stopped prepare handle.
 *  @return 0. */
UV_EXTERN int uv_prepare_init(uv_loop_t *loop, uv_prepare_t *prepare);

/** Like uv_idle_start(), for a prepare handle. */
UV_EXTERN int uv_prepare_start(uv_prepare_t *prepare, uv_prepare_cb cb);

/** Stops the handle if it is active.
 *  @return 0. */
UV_EXTERN int uv_prepare_stop(uv_prepare_t *prepare);

/** Prepares a stopped check handle.
 *  @return 0. */
UV_EXTERN int uv_check_init(uv_loop_t *loop, uv_check_t *check);

/** Like uv_idle_start(), for a check handle. */
UV_EXTERN int uv_check_start(uv_check_t *check, uv_check_cb cb);

/** Stops the handle if it is active.
 *  @return 0. */
UV_EXTERN int uv_check_stop(uv_check_t *check);

#ifdef __cplusplus
}
#endif

#endif
