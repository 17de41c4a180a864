/* The life of a handle, from its init call to its close callback. */
#include "loop/handle.h"

#include "loop/phases.h"

void handle_init(uv_loop_t *public, void *any, const struct handle_kind *kind) {
  struct loop *loop = loop_of(public);
  struct handle *handle = any;
  handle->loop = public;
  handle->type = kind->type;
  loop->kinds[kind->type] = kind;
  handle->close_cb = NULL;
  handle->born = loop_stamp(loop);
  handle->flags = HANDLE_REFERENCED;
  loop_check_thread(loop, handle, "initialise a handle");
  list_append(loop_handles(loop), &handle->link);
}

void handle_abandon(void *any) {
  list_remove(&handle_of(any)->link);
}

void handle_make_internal(void *any) {
  handle_abandon(any);
  uv_unref(any);
  handle_set(any, HANDLE_INTERNAL);
}

void uv_ref(uv_handle_t *handle) {
  if (!uv_has_ref(handle) && handle_is_active(handle))
    handle->loop->active_handles++;
  handle_set(handle, HANDLE_REFERENCED);
}

void uv_unref(uv_handle_t *handle) {
  if (handle_has(handle, HANDLE_REFERENCED) && handle_is_active(handle))
    handle->loop->active_handles--;
  handle_clear(handle, HANDLE_REFERENCED);
}

int uv_has_ref(const uv_handle_t *handle) {
  return handle_has(handle, HANDLE_REFERENCED);
}

int uv_is_active(const uv_handle_t *handle) {
  return handle_is_active(handle);
}

/* Julia marks a handle that it never started as closed, by that flag alone. */
int uv_is_closing(const uv_handle_t *handle) {
  return handle_has(handle, HANDLE_CLOSING | HANDLE_CLOSED);
}

/* Handles made during the walk are not visited, and any may go away in a nested uv_run(). */
void uv_walk(uv_loop_t *loop, uv_walk_cb walk_cb, void *arg) {
  struct list *handles = (struct list *)&loop->handle_queue;
  struct list batch;
  list_move(handles, &batch);
  for (struct list *node; (node = list_take(&batch));) {
    list_append(handles, node);
    walk_cb((uv_handle_t *)CONTAINER_OF(node, struct handle, link), arg);
  }
}

static void queue_close_callback(uv_handle_t *handle) {
  struct loop *loop = handle_loop(handle);
  loop->closing_held--;
  if (UNLIKELY(handle_has(handle, HANDLE_MOVING))) {
    list_append(&loop->pending, &handle_of(handle)->departure->link);
    return;
  }
  handle_of(handle)->next_closing = loop->closing;
  loop->closing = handle;
}

void uv_close(uv_handle_t *handle, uv_close_cb close_cb) {
  struct loop *loop = handle_loop(handle);
  if (!loop) /* it has been closed, and so has every handle of it */
    return;
  if (UNLIKELY(loop->observer))
    loop->observer_hooks->close(loop, handle);
  if (handle_is_closing(handle))
    return;
  loop_check_thread(loop, handle, "close a handle");
  handle->close_cb = close_cb;
  handle_set(handle, HANDLE_CLOSING);
  loop->closing_held++;
  if (handle_kind_of(handle)) /* a program may close a handle that it has filled in itself */
    handle_kind_of(handle)->close(handle);
  if (!handle_has(handle, HANDLE_HELD))
    queue_close_callback(handle);
}

void handle_leave(void *any, struct deferred *departure) {
  if (handle_has(any, HANDLE_SCOPED))
    handle_loop(any)->scope_hooks->handle_leaves(any);
  handle_set(any, HANDLE_CLOSING | HANDLE_MOVING);
  handle_of(any)->departure = departure;
  handle_loop(any)->closing_held++;
  if (!handle_has(any, HANDLE_HELD))
    queue_close_callback(any);
}

void handle_hold(void *any) {
  handle_set(any, HANDLE_HELD);
}

void handle_release(void *any) {
  if (handle_has(any, HANDLE_HELD) && handle_is_closing(any))
    queue_close_callback(any);
  handle_clear(any, HANDLE_HELD);
}

void closing_run(struct loop *loop) {
  uv_handle_t *next = loop->closing;
  loop->closing = NULL;
  for (uv_handle_t *handle = next; handle; handle = next) {
    next = handle_of(handle)->next_closing;
    handle_set(handle, HANDLE_CLOSED);
    if (handle_kind_of(handle) && handle_kind_of(handle)->finish_close)
      handle_kind_of(handle)->finish_close(handle);
    handle_clear(handle, HANDLE_REFERENCED);
    list_remove(&handle_of(handle)->link);
    if (UNLIKELY(handle_has(handle, HANDLE_SCOPED)))
      loop->scope_hooks->handle_leaves(handle);
    if (handle->close_cb)
      DISPATCH(loop, "close", handle->close_cb, handle);
  }
}
