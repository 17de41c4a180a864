/* Thread pools of your own, so that one kind of work cannot hold up another. */
#ifndef XUV_POOL_H
#define XUV_POOL_H

#include "../uv.h"

#ifdef __cplusplus
extern "C" {
#endif

/** A queue of jobs, served in order by threads that start on demand. Any number of loops may share
 *  one, and the xuv_pool_* calls are safe on any thread. The first workers, as many as its size,
 *  last as long as the pool; others exit after a few seconds unused. */
typedef struct xuv_pool_s xuv_pool_t;

/** A pool's size is the most jobs that it runs at once, or XUV_POOL_ELASTIC. */
enum {
  /** Four jobs, and one more for each that is blocked rather than computing, up to 128. */
  XUV_POOL_ELASTIC = 0,
  XUV_POOL_MAX_SIZE = 1024
};

/** A pool at one moment. */
typedef struct xuv_pool_info_s {
  unsigned int size;    /**< As it was last set. */
  unsigned int threads; /**< Workers: busy, idle or exiting. */
  unsigned int running; /**< Jobs that have begun. */
  unsigned int waiting; /**< Jobs that have not. */
} xuv_pool_info_t;

/** The pool that uv_* calls use: elastic, unless UV_THREADPOOL_SIZE is set when it is first
 *  needed. In the drop-in it has a size of four instead, and until it is resized serves only
 *  uv_queue_work(). NULL if the system cannot supply its locks. */
UV_EXTERN xuv_pool_t *xuv_default_pool(void);

/** Makes a pool, which has no threads until it has work.
 *  @return 0, UV_EINVAL past XUV_POOL_MAX_SIZE, or UV_ENOMEM. */
UV_EXTERN int xuv_pool_create(xuv_pool_t **pool, unsigned int size);

/** Changes a pool's size, the default pool's too. Jobs that are running finish.
 *  @return 0, or UV_EINVAL past XUV_POOL_MAX_SIZE. */
UV_EXTERN int xuv_pool_resize(xuv_pool_t *pool, unsigned int size);

/** Describes a pool.
 *  @return 0, or UV_EINVAL for NULL. */
UV_EXTERN int xuv_pool_info(xuv_pool_t *pool, xuv_pool_info_t *info);

/** Ends a pool's threads and frees it. Its last job's `after_work_cb` may do this.
 *  @return 0; UV_EBUSY while it has a job, or is an open loop's file pool; or UV_EINVAL for the
 *  default pool. */
UV_EXTERN int xuv_pool_destroy(xuv_pool_t *pool);

/** uv_queue_work() on `pool`, or on the default pool if that is NULL. uv_cancel() applies. */
UV_EXTERN int xuv_queue_work(uv_loop_t *loop, xuv_pool_t *pool, uv_work_t *req, uv_work_cb work_cb,
                             uv_after_work_cb after_work_cb);

/** Sends the loop's later uv_fs_* requests to `pool`, or to the default pool if that is NULL.
 *  Earlier ones stay where they are.
 *  @return 0 or UV_ENOMEM. */
UV_EXTERN int xuv_loop_set_file_pool(uv_loop_t *loop, xuv_pool_t *pool);

#ifdef __cplusplus
}
#endif

#endif
