/* What all requests share: they keep the loop alive from their start until their callback. */
#ifndef XUV_LOOP_REQUEST_H
#define XUV_LOOP_REQUEST_H

#include "base/abi.h"
#include "loop/dispatch.h"

struct request {
  void *data;
  UV__REQ_EXTRA
  uv_req_type type;
  struct list link; /* in `loop->requests` */
  uintptr_t born;   /* loop_stamp() */

  union {
    struct mail mail; /* while it is on its way to the loop */
    struct {          /* while it is in a request_queue */
      struct request *next;
      struct request *previous;
    };
  };
  int status;
};
OVERLAY(request, uv_req_t)

/* Two words or more for a connect or a UDP send, whose last public field is `last`. Windows has
 * them ahead of the public fields, and Unix behind. */
#define REQUEST_ROOM(req, last)                                                                    \
  (sizeof(uv_req_t) > sizeof(struct request) ? (void *)((struct request *)(req) + 1)               \
                                             : (void *)(&(req)->last + 1))

/* Scopes divide `loop->requests` with entries that are no requests. */
static inline bool request_is_mark(const struct request *request) {
  return request->type == UV_UNKNOWN_REQ;
}

/* Each of these takes a pointer to any kind of request, or to its overlay. */

/* Comes before anything is stored in the request: checked mode refuses one that is in flight. */
static inline int request_check(struct loop *loop, const void *any) {
  return UNLIKELY(loop->observer) ? loop->observer_hooks->check_request(loop, any) : 0;
}

static inline void request_start(struct loop *loop, void *any, uv_req_type type) {
  struct request *request = any;
  request->type = type;
  ABI_REQUEST_STARTED(request, loop->public);
  request->born = loop_stamp(loop);
  list_append(&loop->requests, &request->link);
  loop->public->active_reqs.count++;
}

/* Comes just before the callback, which may free or reuse the request. */
static inline void request_finish(struct loop *loop, void *any) {
  struct list *previous = request_of(any)->link.previous;
  list_remove(&request_of(any)->link);
  if (UNLIKELY(loop->scope_hooks))
    loop->scope_hooks->request_left(loop, previous);
  loop->public->active_reqs.count--;
}

/* Requests that finish in the order they were made. Those before `unsent` have their result and
 * await their callback. The `previous` of the first is the last. All zero is empty. */
struct request_queue {
  struct request *first;
  struct request *unsent;
};

/* Puts `request` ahead of `next`, or last if that is NULL. */
static inline void request_queue_insert(struct request_queue *queue, struct request *request,
                                        struct request *next) {
  struct request *neighbour = next ? next : queue->first;
  request->next = next;
  request->previous = neighbour ? neighbour->previous : request;
  if (next == queue->first)
    queue->first = request;
  else
    request->previous->next = request;
  if (neighbour)
    neighbour->previous = request;
}

static inline void request_queue_add(struct request_queue *queue, struct request *request) {
  request->status = RESULT_PENDING;
  request_queue_insert(queue, request, NULL);
  if (!queue->unsent)
    queue->unsent = request;
}

/* Gives the first unsent request its result. */
static inline void request_queue_settle(struct request_queue *queue, int status) {
  queue->unsent->status = status;
  queue->unsent = queue->unsent->next;
}

/* Gives any unsent request its result, ahead of the others. */
static inline void request_queue_withdraw(struct request_queue *queue, struct request *request,
                                          int status) {
  if (request != queue->unsent) {
    request->previous->next = request->next;
    (request->next ? request->next : queue->first)->previous = request->previous;
    request_queue_insert(queue, request, queue->unsent);
    queue->unsent = request;
  }
  request_queue_settle(queue, status);
}

/* Removes the settled requests and returns them as a chain, or NULL. */
static inline struct request *request_queue_take_settled(struct request_queue *queue) {
  struct request *settled = queue->first;
  if (settled == queue->unsent)
    return NULL;
  if (queue->unsent) {
    queue->unsent->previous->next = NULL;
    queue->unsent->previous = settled->previous;
  }
  queue->first = queue->unsent;
  return settled;
}

#endif
