/* Finding out what a loop is doing: what keeps it alive, what is slow, what is misused, and when
 * everything happened. docs/diagnostics.md is the guide. */
#ifndef XUV_OBSERVE_H
#define XUV_OBSERVE_H

#include "../uv.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What keeps a loop alive. These work on any loop, observed or not. */

/** One reason that a loop is alive. The strings are never NULL, and last until the visit ends. */
typedef struct xuv_alive_s {
  uv_handle_t *handle;  /**< NULL unless it is a handle. */
  uv_req_t *request;    /**< NULL unless it is a request. With neither, it is queued callbacks. */
  const char *type;     /**< Such as "tcp", "timer" or "fs open". */
  const char *detail;   /**< Its address, path or deadline, or "". */
  const char *callback; /**< The name of the function that it will call, or "". */
  uint64_t age;         /**< In ms of loop time, since it was initialised or made; 0 if closing. */
} xuv_alive_t;

/** Visits one reason. It may close handles and cancel requests, but must start nothing. */
typedef void (*xuv_alive_cb)(const xuv_alive_t *alive, void *arg);

/** Calls `cb` now for each active, referenced handle, each closing handle and each request, and
 *  for queued tasks, posts and references.
 *  @return 0, or UV_EINVAL if `cb` is NULL. */
UV_EXTERN int xuv_walk_alive(uv_loop_t *loop, xuv_alive_cb cb, void *arg);

/** Prints the same, a line each. NULL means the default loop, and stderr. */
UV_EXTERN void xuv_print_alive(uv_loop_t *loop, FILE *stream);

/* Observing a loop */

/** What a notice is about. */
typedef enum {
  XUV_NOTICE_SLOW,    /**< A callback ran for longer than the threshold. */
  XUV_NOTICE_TROUBLE, /**< Something failed that no callback receives. At most one a second for
                           each kind of failure. */
  XUV_NOTICE_MISUSE,  /**< Checked mode has caught a mistake. */
  XUV_NOTICE_STUCK,   /**< From a watchdog: a callback has not returned. */
  XUV_NOTICE_STACK,   /**< From a watchdog: one function on the stack of that callback. */
  XUV_NOTICE_ALIVE    /**< From a watchdog: a heading, or one reason that the loop is alive. */
} xuv_notice_type;

/** Something worth a line in a log. It lasts until the xuv_notice_cb returns. */
typedef struct xuv_notice_s {
  xuv_notice_type type;
  const char *text;          /**< The whole message, in one line with no newline. */
  const uv_handle_t *handle; /**< The handle concerned, or NULL. */
  int error;                 /**< For trouble, its UV_E*. */
  uint64_t duration;         /**< For a slow or stuck callback, in ns. */
} xuv_notice_t;

/** Receives a notice at once, perhaps inside a uv_* call and, for a call from the wrong thread, on
 *  that thread. So it must leave the loop and its handles alone. */
typedef void (*xuv_notice_cb)(uv_loop_t *loop, const xuv_notice_t *notice);

/** Flags of xuv_observe_options_t. */
enum {
  /** Names a double close, and a call from another thread while the loop runs. Also names a
   *  request that is reused in flight, and refuses it with UV_EBUSY. */
  XUV_OBSERVE_CHECKED = 1
};

/** How to observe. All zero gathers statistics, and prints trouble. */
typedef struct xuv_observe_options_s {
  unsigned int flags;
  uint64_t slow;           /**< Callbacks longer than this many ns are noticed; 0 for none. */
  xuv_notice_cb notice_cb; /**< NULL prints notices to stderr. */
} xuv_observe_options_t;

/** Starts observing `loop`, or changes the options, which are copied. NULL stops.
 *  @return 0, UV_EINVAL for an unknown flag or a closed loop, or UV_ENOMEM. */
UV_EXTERN int xuv_observe(uv_loop_t *loop, const xuv_observe_options_t *options);

/** The parts of an iteration, in order. */
typedef enum {
  XUV_PHASE_PENDING,
  XUV_PHASE_IDLE,
  XUV_PHASE_PREPARE,
  XUV_PHASE_WAIT, /**< Waiting for events. */
  XUV_PHASE_POLL, /**< Their callbacks. */
  XUV_PHASE_CHECK,
  XUV_PHASE_CLOSE,
  XUV_PHASE_TIMERS,
  XUV_PHASE_COUNT
} xuv_phase;

/** A phase's name, such as "timers", or NULL if there is no such phase. */
UV_EXTERN const char *xuv_phase_name(xuv_phase phase);

/** Durations, in ns. A percentile is at most 7% above the true value, and never below it. */
typedef struct xuv_percentiles_s {
  uint64_t count;
  uint64_t p50;
  uint64_t p90;
  uint64_t p99;
  uint64_t max;
} xuv_percentiles_t;

/** What has been seen while a loop was observed. */
typedef struct xuv_stats_s {
  uint64_t phase_time[XUV_PHASE_COUNT]; /**< In ns. */
  uint64_t callbacks;
  xuv_percentiles_t lag;       /**< From one wait to the next: how long an event could be kept. */
  xuv_percentiles_t pool_wait; /**< From queueing a job to its beginning. */
} xuv_stats_t;

/** Gives the statistics since the loop was first observed, or since they were reset.
 *  @return 0, or UV_EINVAL if it has never been observed. */
UV_EXTERN int xuv_stats(uv_loop_t *loop, xuv_stats_t *stats);

/** Starts the statistics afresh. Errors are as for xuv_stats(). */
UV_EXTERN int xuv_stats_reset(uv_loop_t *loop);

/* A timeline. There is one for the process, and these are safe on any thread. */

/** Records phases, callbacks and pool work to `path`, in the Chrome trace format, replacing any
 *  file there. It covers the loops that are observed, and observes those initialised from now on.
 *  @return 0, UV_EBUSY if a trace is being recorded, or the error of writing to the file. */
UV_EXTERN int xuv_trace_start(const char *path);

/** Flags of xuv_trace_start_limited(). */
enum {
  XUV_TRACE_KEEP_LATEST = 1 /**< At the limit, each new event replaces the oldest. */
};

/** The same, for a file of at most `size` bytes. Without XUV_TRACE_KEEP_LATEST the trace ends when
 *  it is full, and xuv_trace_stop() gives UV_EFBIG.
 *  @return As xuv_trace_start(), or UV_EINVAL for an unknown flag or a size under 512 KiB. */
UV_EXTERN int xuv_trace_start_limited(const char *path, uint64_t size, unsigned int flags);

/** Writes what is left and closes the file. Exit does this by itself.
 *  @return 0, UV_EINVAL if no trace was started, or the error that cut it short. */
UV_EXTERN int xuv_trace_stop(void);

#ifdef __cplusplus
}
#endif

#endif
