/* What all requests share: they keep the loop alive from their start until their callback. */
#ifndef XUV_LOOP_REQUEST_H
#define XUV_LOOP_REQUEST_H

#include "loop/dispatch.h"

struct request {
  void *data;
  uv_req_type type;
  struct list link; /* in `loop->requests` */
  uintptr_t born;   /* loop_stamp() */

  /* For each kind to use as it likes: on Windows some have no other room. */
  union {
    struct {
      struct request *next;
      union {
        void *extra;
        size_t size;
      };
    };
    struct mail mail;
  };
  int status;
};
OVERLAY(request, uv_req_t)

/* Each of these takes a pointer to any kind of request, or to its overlay. */

/* Comes before anything is stored in the request: checked mode refuses one that is in flight. */
static inline int request_check(struct loop *loop, const void *any) {
  return UNLIKELY(loop->observer) ? observer_check_request(loop, any) : 0;
}

static inline void request_start(struct loop *loop, void *any, uv_req_type type) {
  struct request *request = any;
  request->type = type;
  request->born = loop_stamp(loop);
  list_append(&loop->requests, &request->link);
  loop->public->active_reqs.count++;
}

/* Comes just before the callback, which may free or reuse the request. */
static inline void request_finish(struct loop *loop, void *any) {
  list_remove(&request_of(any)->link);
  loop->public->active_reqs.count--;
}

/* Requests that finish in the order they were made. Those before `unsent` have their result and
 * await their callback. All zero is empty. */
struct request_queue {
  struct request *first;
  struct request *unsent;
  struct request *last;
};

static inline void request_queue_add(struct request_queue *queue, struct request *request) {
  request->next = NULL;
  if (queue->first)
    queue->last->next = request;
  else
    queue->first = request;
  queue->last = request;
  if (!queue->unsent)
    queue->unsent = request;
}

/* Gives the first unsent request its result. */
static inline void request_queue_settle(struct request_queue *queue, int status) {
  queue->unsent->status = status;
  queue->unsent = queue->unsent->next;
}

/* Settles `request` ahead of the other unsent ones. False if it is not among them. */
static inline bool request_queue_withdraw(struct request_queue *queue, struct request *request) {
  if (request == queue->unsent) {
    queue->unsent = request->next;
    return true;
  }
  struct request *before = queue->unsent;
  while (before && before->next != request)
    before = before->next;
  if (!before)
    return false;
  before->next = request->next;
  if (queue->last == request)
    queue->last = before;
  struct request **link = &queue->first;
  while (*link != queue->unsent)
    link = &(*link)->next;
  request->next = queue->unsent;
  *link = request;
  return true;
}

/* Removes the settled requests and returns them as a chain, or NULL. */
static inline struct request *request_queue_take_settled(struct request_queue *queue) {
  struct request *settled = queue->first;
  if (settled == queue->unsent)
    return NULL;
  if (queue->unsent) {
    struct request *last = settled;
    while (last->next != queue->unsent)
      last = last->next;
    last->next = NULL;
  }
  queue->first = queue->unsent;
  return settled;
}

#endif
