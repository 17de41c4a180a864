/* The life of a scope, and its handles. A scope is a handle whose close callback is held until its
 * last member has gone. */
#include "scope/scope.h"

#include "base/memory.h"
#include "base/splitmix.h"
#include "loop/timer.h"

struct scoped_handle {
  struct table_entry entry;
  struct list link; /* in its scope's `handles` */
  struct scope *scope;
  uv_handle_t *handle;
  uv_close_cb close_cb;
};

static size_t hash_of(const uv_handle_t *handle) {
  return (size_t)scramble((uintptr_t)handle);
}

static struct scoped_handle *member_of(const uv_handle_t *handle) {
  struct list *node = table_bucket(&scopes_of(handle_loop(handle))->members, hash_of(handle))->next;
  while (CONTAINER_OF(node, struct scoped_handle, entry.link)->handle != handle)
    node = node->next;
  return CONTAINER_OF(node, struct scoped_handle, entry.link);
}

static void close_scope(uv_handle_t *handle);

/* NULL for any other kind of handle. */
static struct scope *as_scope(uv_handle_t *handle) {
  const struct handle_kind *kind = handle_kind_of(handle);
  return kind && kind->close == close_scope ? (struct scope *)handle : NULL;
}

/* Ending */

static bool is_over(const struct scope *scope) {
  return handle_is_closing(scope) && list_is_empty(&scope->handles) &&
         list_is_empty(&scope->mark.link) && scope->holds == 0;
}

/* A member leaves just before its callback, which may yet take a hold. */
static void finish(struct deferred *deferred) {
  struct scope *scope = CONTAINER_OF(deferred, struct scope, finish);
  if (is_over(scope))
    handle_release(scope);
}

void scope_check(struct scope *scope) {
  if (is_over(scope))
    deferred_queue(&handle_loop(scope)->pending, &scope->finish, finish);
}

/* A filter is newer than its lower stream, so it is closed first. */
static void end_members(struct scope *scope) {
  struct list open;
  list_move(&scope->handles, &open);
  for (struct list *node; (node = list_take(&open));) {
    uv_handle_t *handle = CONTAINER_OF(node, struct scoped_handle, link)->handle;
    list_append(&scope->handles, node);
    if (as_scope(handle))
      (void)xuv_scope_end((xuv_scope_t *)handle, scope->status);
    else if (!handle_is_closing(handle))
      uv_close(handle, NULL);
  }
  scope_cancel_requests(scope);
  scope_check(scope);
}

enum {
  SCOPE_HAS_STATUS = 0x100
};

static void close_scope(uv_handle_t *handle) {
  struct scope *scope = (struct scope *)handle;
  struct scopes *scopes = scopes_of(handle_loop(scope));
  if (!handle_has(scope, SCOPE_HAS_STATUS))
    scope->status = UV_ECANCELED;
  if (!scope->close_cb)
    scope->close_cb = scope->callback;
  uv_timer_stop(&scope->deadline);
  handle_stop(scope);
  handle_hold(scope);
  list_append(&scopes->ending, &scope->ending);
  if (scopes->is_ending)
    return;
  scopes->is_ending = true;
  for (struct list *node; (node = list_take(&scopes->ending));)
    end_members(CONTAINER_OF(node, struct scope, ending));
  scopes->is_ending = false;
}

int xuv_scope_end(xuv_scope_t *scope, int status) {
  if (!scope || handle_is_closing(scope))
    return scope ? UV_EALREADY : UV_EINVAL;
  scope->status = status;
  handle_set(scope, SCOPE_HAS_STATUS);
  uv_close((uv_handle_t *)scope, NULL);
  return 0;
}

static void on_deadline(uv_timer_t *timer) {
  struct scope *scope = CONTAINER_OF(timer, struct scope, deadline);
  if (catch_up_is_over(&scope->catch_up, handle_loop(scope)))
    (void)xuv_scope_end((xuv_scope_t *)scope, UV_ETIMEDOUT);
  else
    timer_start_at(timer, on_deadline, 0);
}

int xuv_scope_set_timeout(xuv_scope_t *public, uint64_t timeout) {
  struct scope *scope = scope_of(public);
  if (!scope || handle_is_closing(scope))
    return scope ? UV_ECANCELED : UV_EINVAL;
  if (timeout == 0) {
    uv_timer_stop(&scope->deadline);
    handle_stop(scope);
    return 0;
  }
  scope->catch_up = (struct catch_up){0};
  timer_start_at(&scope->deadline, on_deadline,
                 time_after(clock_read(handle_loop(scope)), timeout));
  handle_start(scope);
  return 0;
}

int xuv_scope_hold(xuv_scope_t *scope) {
  if (!scope || (handle_is_closing(scope) && !handle_has(scope, HANDLE_HELD)))
    return scope ? UV_ECANCELED : UV_EINVAL;
  scope_of(scope)->holds++;
  return 0;
}

int xuv_scope_release(xuv_scope_t *scope) {
  if (!scope || scope_of(scope)->holds == 0)
    return UV_EINVAL;
  scope_of(scope)->holds--;
  scope_check(scope_of(scope));
  return 0;
}

/* Handles */

static void handle_leaves(uv_handle_t *handle) {
  struct scoped_handle *member = member_of(handle);
  if (handle_has(handle, HANDLE_CLOSED) && !handle->close_cb)
    handle->close_cb = member->close_cb;
  handle_clear(handle, HANDLE_SCOPED);
  table_remove(&scopes_of(handle_loop(handle))->members, &member->entry);
  list_remove(&member->link);
  scope_check(member->scope);
  memory_free(member);
}

static bool is_within(const struct scope *scope, const struct scope *outer) {
  while (scope && scope != outer && !list_is_empty(&outer->handles))
    scope = scope->parent;
  return scope == outer;
}

int xuv_scope_add_handle(xuv_scope_t *public, uv_handle_t *handle, uv_close_cb close_cb) {
  struct scope *scope = scope_of(public);
  if (!scope || !handle)
    return UV_EINVAL;
  if (handle_is_closing(scope))
    return UV_ECANCELED;
  if (handle->loop != scope->loop || handle_is_closing(handle))
    return UV_EINVAL;
  if (handle_has(handle, HANDLE_SCOPED))
    return UV_EBUSY;
  struct scope *inner = as_scope(handle);
  if (inner && is_within(scope, inner))
    return UV_ELOOP;
  loop_check_thread(handle_loop(scope), scope, "add to a scope");
  struct scoped_handle *member = memory_allocate(sizeof *member);
  if (!member)
    return UV_ENOMEM;
  *member = (struct scoped_handle){.scope = scope, .handle = handle, .close_cb = close_cb};
  table_insert(&scopes_of(handle_loop(scope))->members, &member->entry, hash_of(handle));
  list_prepend(&scope->handles, &member->link);
  handle_set(handle, HANDLE_SCOPED);
  if (inner)
    inner->parent = scope;
  return 0;
}

/* Opening */

static void close_part(struct loop *loop, struct loop_part *part) {
  struct scopes *scopes = CONTAINER_OF(part, struct scopes, part);
  loop->scope_hooks = NULL;
  list_remove(&scopes->boundary.link);
  table_free(&scopes->members);
  memory_free(scopes);
}

static int open_part(struct loop *loop) {
  static const struct scope_hooks hooks = {handle_leaves, scope_request_left};
  struct scopes *scopes = memory_allocate_zeroed(1, sizeof *scopes);
  if (!scopes)
    return UV_ENOMEM;
  scopes->part.close = close_part;
  table_init(&scopes->members);
  list_init(&scopes->ending);
  scope_mark_init(&scopes->boundary);
  list_prepend(&loop->requests, &scopes->boundary.link);
  loop->parts[PART_SCOPES] = &scopes->part;
  loop->scope_hooks = &hooks;
  return 0;
}

static void describe(const uv_handle_t *handle, struct description *description) {
  const struct scope *scope = (const struct scope *)handle;
  description->type = "scope";
  description->callback = (any_function)scope->callback;
  description_add(description, "ends in %.0f ms", (double)uv_timer_get_due_in(&scope->deadline));
}

int xuv_scope_init(uv_loop_t *loop, xuv_scope_t *public, uv_close_cb close_cb) {
  static const struct handle_kind kind = {UV_HANDLE, close_scope, NULL, describe, NULL};
  struct scope *scope = scope_of(public);
  if (!loop || !loop_of(loop) || !scope)
    return UV_EINVAL;
  int error = loop_of(loop)->parts[PART_SCOPES] ? 0 : open_part(loop_of(loop));
  if (error)
    return error;
  handle_init(loop, scope, &kind);
  scope->status = 0;
  timer_init_internal(loop, &scope->deadline);
  scope->callback = close_cb;
  scope->parent = NULL;
  list_init(&scope->handles);
  scope_mark_init(&scope->mark);
  scope->holds = 0;
  deferred_init(&scope->finish);
  return 0;
}
