/* Work on the thread pool, which all loops share: your own jobs, and random bytes. */
#ifndef UV_WORK_H
#define UV_WORK_H

#include "request.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The job. It runs on a pool thread, so it must leave the loop and its handles alone. */
typedef void (*uv_work_cb)(uv_work_t *req);

/** Runs on the loop's thread once the job is done (0) or cancelled (UV_ECANCELED). */
typedef void (*uv_after_work_cb)(uv_work_t *req, int status);

/** The whole buffer has been filled (0), or its contents must not be used (an error). */
typedef void (*uv_random_cb)(uv_random_t *req, int status, void *buf, size_t buflen);

/** A job in flight. */
struct uv_work_s {
  UV_REQ_FIELDS
  UV__LIBUV_ONLY(uv_loop_t *loop;)
  uv_work_cb work_cb;
  uv_after_work_cb after_work_cb;
  void *reserved_words[5];
};

/** A request for random bytes. */
struct uv_random_s {
  UV_REQ_FIELDS
  UV__LIBUV_ONLY(uv_loop_t *loop;)
  void *reserved_words[9];
};

/** Runs `work_cb` on the pool, then `after_work_cb`, which may be NULL, on the loop.
 *  @return 0, UV_EINVAL if `work_cb` is NULL, or an error if the pool cannot run it. */
UV_EXTERN int uv_queue_work(uv_loop_t *loop, uv_work_t *req, uv_work_cb work_cb,
                            uv_after_work_cb after_work_cb);

/** Fills `buf` from the system's cryptographic source. With no `cb` it blocks, and `loop` and
 *  `req` may be NULL.
 *  @return 0, UV_E2BIG past 2^31 - 1 bytes, UV_EINVAL unless `flags` is 0, or the system's
 *  error. */
UV_EXTERN int uv_random(uv_loop_t *loop, uv_random_t *req, void *buf, size_t buflen, unsigned flags,
                        uv_random_cb cb);

#ifdef __cplusplus
}
#endif

#endif
