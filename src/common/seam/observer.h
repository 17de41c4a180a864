/* What the loop tells an observer: diagnostics, checked mode and traces all hang here. Except for
 * observer_loop_opened(), these are called only while `loop->observer` is set. */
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

/* A new loop is ready: the environment may ask for it to be observed. */
void observer_loop_opened(struct loop *loop);

/* The loop has left its previous phase for this one. */
void observer_phase(struct loop *loop, enum phase phase);

/* These come in pairs, which nest, as long as the observer stays. */
void observer_enter(struct loop *loop, struct call *call);
void observer_leave(struct loop *loop, const struct call *call);

/* Something failed that no callback will receive. `handle` may be NULL. */
void observer_trouble(struct loop *loop, const uv_handle_t *handle, const char *what, int error);

/* Checked mode. The first is called on whichever thread used the loop, maybe the wrong one. */
void observer_check_thread(struct loop *loop, const uv_handle_t *handle, const char *action);
void observer_closed_twice(struct loop *loop, const uv_handle_t *handle);

/* `request` is about to be started. Returns 0, or an error that refuses it. */
int observer_check_request(struct loop *loop, const uv_req_t *request);

#endif
