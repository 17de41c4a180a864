/* A scope's requests. They lie behind its mark in the loop's list, so adding one cannot fail. */
#include "scope/scope.h"
#include "work/pool.h"

static struct request *request_at(struct list *node) {
  return CONTAINER_OF(node, struct request, link);
}

void scope_mark_init(struct request *mark) {
  mark->type = UV_UNKNOWN_REQ;
  list_init(&mark->link);
}

/* A request that has just been started is last, and a batch is most often added oldest first. So
 * the search is from both ends of those that have no scope. */
static int check_addable(struct loop *loop, const struct list *link) {
  const struct list *boundary = &scopes_of(loop)->boundary.link;
  const struct list *newer = loop->requests.previous;
  for (const struct list *older = boundary->next; older != &loop->requests; older = older->next) {
    if (older == link || newer == link)
      return 0;
    newer = newer->previous;
  }
  LIST_EACH(node, &loop->requests)
    if (node == link)
      return UV_EBUSY;
  return UV_EINVAL;
}

int xuv_scope_add_req(xuv_scope_t *public, uv_req_t *req) {
  struct scope *scope = scope_of(public);
  if (!scope || !req)
    return UV_EINVAL;
  if (handle_is_closing(scope))
    return UV_ECANCELED;
  struct loop *loop = handle_loop(scope);
  struct list *link = &request_of(req)->link;
  loop_check_thread(loop, scope, "add to a scope");
  int error = check_addable(loop, link);
  if (error)
    return error;
  if (list_is_empty(&scope->mark.link))
    list_prepend(&loop->requests, &scope->mark.link);
  list_remove(link);
  list_prepend(&scope->mark.link, link);
  return 0;
}

void scope_request_left(struct loop *loop, struct list *previous) {
  if (previous->next == &loop->requests || !request_is_mark(request_at(previous)) ||
      !request_is_mark(request_at(previous->next)))
    return;
  list_remove(previous);
  scope_check(CONTAINER_OF(previous, struct scope, mark.link));
}

/* Cancelling one of these would leak what it closes. */
static bool is_cleanup(const uv_fs_t *req) {
  return req->fs_type == UV_FS_CLOSE || req->fs_type == UV_FS_CLOSEDIR;
}

/* What cannot be cancelled is waited for. */
static void cancel(uv_req_t *req) {
  if (req->type == UV_REQ)
    (void)xuv_pump_abort((xuv_pump_t *)req);
  else if (req->type == UV_CONNECT)
    (void)xuv_connect_cancel((uv_connect_t *)req);
  else if (req->type == UV_GETADDRINFO || req->type == UV_GETNAMEINFO)
    job_abandon(req);
  else if (req->type != UV_FS || !is_cleanup((uv_fs_t *)req))
    (void)uv_cancel(req);
}

/* Newest first, so that none moves up in its queue and begins. */
void scope_cancel_requests(struct scope *scope) {
  for (struct list *node = scope->mark.link.next; !request_is_mark(request_at(node));
       node = node->next)
    cancel((uv_req_t *)request_at(node));
}
