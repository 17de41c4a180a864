/* What the files of scope/ share. Handles and requests have no room to point to a scope, so a table
 * finds a handle's, and a request's is known from its place in the loop's list. */
#ifndef XUV_SCOPE_SCOPE_H
#define XUV_SCOPE_SCOPE_H

#include "base/table.h"
#include "loop/catch_up.h"
#include "loop/handle.h"
#include "loop/request.h"

struct scope {
  UV_HANDLE_FIELDS
  int status;
  uv_timer_t deadline;
  struct catch_up catch_up;
  uv_close_cb callback;
  struct scope *parent; /* or NULL */
  struct list handles;  /* struct scoped_handle, newest first */
  struct request mark;  /* in the loop's requests, ahead of its own, while it has any */
  size_t holds;
  struct list ending; /* in the loop's `ending` */
  struct deferred finish;
};
OVERLAY(scope, xuv_scope_t)
SAME_FIELD(struct scope, status, xuv_scope_t, status);

/* A loop's. Its requests are in this order: each scope's mark and requests, then `boundary`, then
 * those with no scope. */
struct scopes {
  struct loop_part part;
  struct table members;
  struct request boundary;
  struct list ending; /* scopes whose members are yet to be ended, so that depth costs no stack */
  bool is_ending;
};

static inline struct scopes *scopes_of(const struct loop *loop) {
  return CONTAINER_OF(loop->parts[PART_SCOPES], struct scopes, part);
}

/* scope.c */

/* A member has left, or a hold has been released. */
void scope_check(struct scope *scope);

/* requests.c */

void scope_mark_init(struct request *mark);
void scope_cancel_requests(struct scope *scope);

/* The `request_left` of `struct scope_hooks`. */
void scope_request_left(struct loop *loop, struct list *previous);

#endif
