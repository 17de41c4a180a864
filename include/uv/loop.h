/* The event loop. A loop and its handles belong to one thread; a process may have many loops. */
#ifndef UV_LOOP_H
#define UV_LOOP_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

/** An event loop. It must not move between uv_loop_init() and uv_loop_close(). */
struct uv_loop_s {
  void *data;                  /**< Yours; uv_loop_init() keeps it. */
  unsigned int active_handles; /**< Read-only: handles both active and referenced. */
  struct uv__queue handle_queue;
  union {
    void *unused;
    unsigned int count; /**< Read-only: requests in flight. */
  } active_reqs;
  void *internal_fields;
  unsigned int stop_flag; /**< Read-only: uv_stop() has yet to take effect. */
  UV__LOOP_TAIL
};

/** How long uv_run() goes on. */
typedef enum {
  UV_RUN_DEFAULT = 0, /**< Until the loop is no longer alive, or is stopped. */
  UV_RUN_ONCE,        /**< One iteration, waiting if nothing is ready. */
  UV_RUN_NOWAIT       /**< One iteration, without waiting. */
} uv_run_mode;

/** Settings for uv_loop_configure(). */
typedef enum {
  UV_LOOP_BLOCK_SIGNAL = 0,   /**< Blocks the next argument, SIGPROF only, while waiting. */
  UV_METRICS_IDLE_TIME,       /**< Measures time for uv_metrics_idle_time(). */
  UV_LOOP_USE_IO_URING_SQPOLL /**< Lets files and later TCP handles use io_uring, on Linux. */
} uv_loop_option;
#define UV_LOOP_USE_IO_URING_SQPOLL UV_LOOP_USE_IO_URING_SQPOLL

/** What a loop has done so far. */
struct uv_metrics_s {
  uint64_t loop_count;     /**< Iterations. */
  uint64_t events;         /**< Events handled. */
  uint64_t events_waiting; /**< Those that were ready before the loop asked. */
  uint64_t *reserved[13];
};

/** Prepares a loop.
 *  @return 0, or an error such as UV_ENOMEM or UV_EMFILE. */
UV_EXTERN int uv_loop_init(uv_loop_t *loop);

/** Releases a loop's resources, after which its memory may be freed.
 *  @return 0, or UV_EBUSY while it has a request or a handle that has not finished closing. */
UV_EXTERN int uv_loop_close(uv_loop_t *loop);

/** The process's shared loop, made on first use, or NULL if that fails. Not thread-safe. */
UV_EXTERN uv_loop_t *uv_default_loop(void);

/** Allocates and prepares a loop, or gives NULL. Deprecated: use uv_loop_init(). */
UV_EXTERN uv_loop_t *uv_loop_new(void);

/** Closes and frees a loop from uv_loop_new(). Deprecated: use uv_loop_close(). */
UV_EXTERN void uv_loop_delete(uv_loop_t *loop);

/** sizeof(uv_loop_t), for bindings. */
UV_EXTERN size_t uv_loop_size(void);

/** Changes a setting, best before the first uv_run().
 *  @return 0, UV_ENOSYS if this system lacks the option, or UV_EINVAL for a bad argument. */
UV_EXTERN int uv_loop_configure(uv_loop_t *loop, uv_loop_option option, ...);

/** Gives a loop inherited through fork() kernel state of its own. Call it in the child before
 *  any other use of the loop, and again if it fails.
 *  @return 0 or an error; UV_ENOSYS on Windows. */
UV_EXTERN int uv_loop_fork(uv_loop_t *loop);

/** Waits for events and runs their callbacks. A call from one of the loop's own callbacks, which
 *  libuv forbids but programs make, runs whatever the outer call has not taken up yet.
 *  @return Nonzero if the loop is still alive. */
UV_EXTERN int uv_run(uv_loop_t *loop, uv_run_mode mode);

/** Makes uv_run() return at the end of this iteration, without waiting for I/O first. */
UV_EXTERN void uv_stop(uv_loop_t *loop);

/** Whether the loop has an active and referenced handle, a request or a closing handle; or a
 *  task, a post or a reference from xuv.h. */
UV_EXTERN int uv_loop_alive(const uv_loop_t *loop);

/** The loop's cached monotonic time in milliseconds, from an arbitrary start. */
UV_EXTERN uint64_t uv_now(const uv_loop_t *loop);

/** Refreshes uv_now(), which is useful after a callback has run for long. */
UV_EXTERN void uv_update_time(uv_loop_t *loop);

/** A descriptor that is readable when the loop has events, for embedding it in another loop; -1
 *  on Windows. */
UV_EXTERN int uv_backend_fd(const uv_loop_t *loop);

/** How many milliseconds the loop would wait now, or -1 for no limit. */
UV_EXTERN int uv_backend_timeout(const uv_loop_t *loop);

/** Reads `loop->data`. */
UV_EXTERN void *uv_loop_get_data(const uv_loop_t *loop);

/** Sets `loop->data`. */
UV_EXTERN void uv_loop_set_data(uv_loop_t *loop, void *data);

/** Copies the loop's counters to `metrics`.
 *  @return 0. */
UV_EXTERN int uv_metrics_info(uv_loop_t *loop, uv_metrics_t *metrics);

/** Nanoseconds spent waiting for events since UV_METRICS_IDLE_TIME was set. Thread-safe. */
UV_EXTERN uint64_t uv_metrics_idle_time(uv_loop_t *loop);

#ifdef __cplusplus
}
#endif

#endif
