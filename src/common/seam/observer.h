/* What a loop and its pool tell an observer: diagnostics, checked mode and traces. The hooks are
 * called only while `loop->observer` is set, except those for the jobs that it has asked about. */
#ifndef XUV_SEAM_OBSERVER_H
#define XUV_SEAM_OBSERVER_H

#include "base/base.h"

struct loop;

enum phase {
  PHASE_NONE, /* outside uv_run() */
  PHASE_PENDING,
  PHASE_IDLE,
  PHASE_PREPARE,
  PHASE_WAIT,
  PHASE_POLL,
  PHASE_CHECK,
  PHASE_CLOSE,
  PHASE_TIMERS,
  PHASE_COUNT
};

/* One call of a user's function. It lives on the stack for as long as the call. */
struct call {
  const char *kind; /* a string literal, such as "timer" or "read" */
  any_function function;
  uint64_t started; /* the observer's own */
};

struct observer_hooks {
  /* The loop has left its previous phase for this one. */
  void (*phase)(struct loop *loop, enum phase phase);

  /* These come in pairs, which nest, as long as the observer stays. */
  void (*enter)(struct loop *loop, struct call *call);
  void (*leave)(struct loop *loop, const struct call *call);

  /* Something failed that no callback will receive. `handle` may be NULL. */
  void (*trouble)(struct loop *loop, const uv_handle_t *handle, const char *what, int error);

  /* Checked mode. The first is called on whichever thread used the loop, maybe the wrong one. */
  void (*check_thread)(struct loop *loop, const uv_handle_t *handle, const char *action);
  void (*closed_twice)(struct loop *loop, const uv_handle_t *handle);

  /* `request` is about to be started. Returns 0, or an error that refuses it. */
  int (*check_request)(struct loop *loop, const uv_req_t *request);

  /* On the loop's thread, as the others. If it returns true, the next two follow. */
  bool (*job_queued)(struct loop *loop, const uv_req_t *request);

  /* On the worker, unless the job is cancelled: its work, which `began` then, has just ended. */
  void (*job_ran)(struct loop *loop, const uv_req_t *request, uint64_t began);

  /* On the loop's thread again. */
  void (*job_over)(struct loop *loop, const uv_req_t *request);
};

#endif
