/* What a loop and its pool tell an observer: diagnostics, checked mode and traces. The hooks are
 * called only while `loop->observer` is set, except those for the jobs that it has asked about. */
#ifndef XUV_SEAM_OBSERVER_H
#define XUV_SEAM_OBSERVER_H

#include "base/base.h"
#include "xuv.h"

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

enum subject_kind {
  SUBJECT_OTHER,
  SUBJECT_HANDLE,
  SUBJECT_REQUEST
};

/* clang-format off */
#define SUBJECT_KIND(subject) _Generic((subject),                                                  \
  uv_handle_t *: SUBJECT_HANDLE, uv_stream_t *: SUBJECT_HANDLE, xuv_stream_t *: SUBJECT_HANDLE,    \
  uv_udp_t *: SUBJECT_HANDLE, uv_poll_t *: SUBJECT_HANDLE, uv_timer_t *: SUBJECT_HANDLE,           \
  uv_idle_t *: SUBJECT_HANDLE, uv_prepare_t *: SUBJECT_HANDLE, uv_check_t *: SUBJECT_HANDLE,       \
  uv_async_t *: SUBJECT_HANDLE, uv_signal_t *: SUBJECT_HANDLE, uv_process_t *: SUBJECT_HANDLE,     \
  uv_fs_event_t *: SUBJECT_HANDLE, uv_fs_poll_t *: SUBJECT_HANDLE,                                 \
  uv_connect_t *: SUBJECT_REQUEST, uv_write_t *: SUBJECT_REQUEST, uv_fs_t *: SUBJECT_REQUEST,      \
  uv_shutdown_t *: SUBJECT_REQUEST, uv_udp_send_t *: SUBJECT_REQUEST,                              \
  uv_work_t *: SUBJECT_REQUEST, uv_getaddrinfo_t *: SUBJECT_REQUEST,                               \
  uv_getnameinfo_t *: SUBJECT_REQUEST, default: SUBJECT_OTHER)
/* clang-format on */

/* One call of a user's function. It lives on the stack for as long as the call. */
struct call {
  const char *kind; /* a string literal, such as "timer" or "read" */
  any_function function;
  const void *subject; /* its first argument */
  enum subject_kind subject_kind;
  bool is_inline; /* in the middle of an operation, so it is not counted or traced */

  /* The observer's own. */
  unsigned level;
  uint64_t started;
};

struct observer_hooks {
  /* The loop has left its previous phase for this one. */
  void (*phase)(struct loop *loop, enum phase phase);

  /* These come in pairs, which nest, as long as the observer stays. */
  void (*enter)(struct loop *loop, struct call *call);
  void (*leave)(struct loop *loop, const struct call *call);

  /* The function that was entered last is the library's. */
  void (*own_call)(struct loop *loop);

  /* These are about to lose their addresses. The connect's callback is next. The handle may be
   * closing already. */
  void (*connect_ending)(struct loop *loop, const uv_connect_t *request);
  void (*close)(struct loop *loop, const uv_handle_t *handle);

  /* Something failed that no callback will receive. `handle` may be NULL. */
  void (*trouble)(struct loop *loop, const uv_handle_t *handle, const char *what, int error);

  /* Checked mode. It is called on whichever thread used the loop, maybe the wrong one. */
  void (*check_thread)(struct loop *loop, const uv_handle_t *handle, const char *action);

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
