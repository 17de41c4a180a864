/* Async handles. The send that finds a handle idle mails it to the loop, so nothing is scanned. */
#include "loop/handle.h"
#include "loop/phases.h"
#include "seam/os.h"

/* Closed with its mail still queued: the close callback has to wait for that. */
enum {
  ASYNC_MAIL_QUEUED = 0x100
};

#define SIGNALLED ((uintptr_t)1)

struct async {
  uv_handle_t handle;
  uv_async_cb callback;
  struct mail mail;
  atomic_uintptr_t state; /* the order of creation, shifted left, and SIGNALLED */
};
OVERLAY(async, uv_async_t)

static struct async *async_at(struct mail *mail) {
  return CONTAINER_OF(mail, struct async, mail);
}

static uintptr_t order_of(struct mail *mail) {
  return atomic_load_relaxed(&async_at(mail)->state) >> 1;
}

void async_deliver(struct loop *loop, struct mail *mail) {
  mail->next = loop->signalled;
  loop->signalled = mail;
}

/* It writes even when the handle is signalled already. Merely reading would let the loop clear
 * the flag and run the callback without seeing what this thread stored before. */
int uv_async_send(uv_async_t *handle) {
  struct async *async = async_of(handle);
  if (!(atomic_fetch_or(&async->state, SIGNALLED) & SIGNALLED))
    mail_send(handle_loop(async), &async->mail);
  return 0;
}

static struct mail *merge(struct mail *a, struct mail *b) {
  struct mail *first = NULL;
  struct mail **end = &first;
  while (a && b) {
    struct mail **older = order_of(a) < order_of(b) ? &a : &b;
    *end = *older;
    end = &(*older)->next;
    *older = *end;
  }
  *end = a ? a : b;
  return first;
}

/* A bottom-up merge sort: runs[n] is empty or holds 2^n handles. */
static struct mail *sort_by_creation(struct mail *rest) {
  struct mail *runs[sizeof(size_t) * 8];
  size_t used = 0;
  while (rest) {
    struct mail *run = rest;
    rest = rest->next;
    run->next = NULL;
    size_t n = 0;
    for (; n < used && runs[n]; n++) {
      run = merge(runs[n], run);
      runs[n] = NULL;
    }
    runs[n] = run;
    used = LARGER(used, n + 1);
  }
  for (size_t n = 0; n < used; n++)
    rest = merge(runs[n], rest);
  return rest;
}

/* One pass over the handles that exist when it begins, oldest first. */
struct pass {
  uintptr_t next, end; /* in the order of creation */
  struct mail *joining;
};

static bool join_if_ahead(struct mail *mail, void *context) {
  struct pass *pass = context;
  if (mail->deliver != async_deliver || order_of(mail) < pass->next || order_of(mail) >= pass->end)
    return false;
  mail->next = pass->joining;
  pass->joining = mail;
  return true;
}

/* A handle that is signalled before the pass reaches it is called in that pass, as in libuv. */
static struct async *take_next(struct loop *loop, struct pass *pass) {
  if (pass->next < pass->end && mailbox_has_mail(&loop->mailbox)) {
    pass->joining = NULL;
    mail_intercept(loop, join_if_ahead, pass);
    loop->signalled = merge(loop->signalled, sort_by_creation(pass->joining));
  }
  struct mail *mail = loop->signalled;
  if (!mail)
    return NULL;
  loop->signalled = mail->next;
  pass->next = order_of(mail) + 1;
  return async_at(mail);
}

void asyncs_run(struct loop *loop, bool others_may_join) {
  struct pass pass = {.end = others_may_join ? loop->asyncs_made : 0};
  if (loop->signalled && loop->signalled->next)
    loop->signalled = sort_by_creation(loop->signalled);
  for (struct async *async; (async = take_next(loop, &pass));) {
    if (handle_is_closing(async)) {
      handle_clear(async, ASYNC_MAIL_QUEUED);
      continue;
    }
    atomic_fetch_and(&async->state, ~SIGNALLED);
    if (async->callback)
      DISPATCH(loop, "async", async->callback, (uv_async_t *)async);
  }
}

void asyncs_put_off(struct loop *loop) {
  for (struct mail *mail; (mail = loop->signalled);) {
    loop->signalled = mail->next;
    mail_post(loop, mail);
  }
}

/* A closed handle stays signalled, so later sends do nothing. */
static void close_async(uv_handle_t *any) {
  uv_async_t *handle = (uv_async_t *)any;
  bool signalled = atomic_fetch_or(&async_of(handle)->state, SIGNALLED) & SIGNALLED;
  handle_set_to(handle, ASYNC_MAIL_QUEUED, signalled);
  handle_stop(handle);
}

static bool is_of_closing_async(struct mail *mail, void *unused) {
  (void)unused;
  if (mail->deliver != async_deliver || !handle_is_closing(async_at(mail)))
    return false;
  handle_clear(async_at(mail), ASYNC_MAIL_QUEUED);
  return true;
}

/* One pass withdraws the mail of all closing handles. More are needed only while a sender is
 * between its two steps. */
static void finish_close(uv_handle_t *handle) {
  if (handle_has(handle, ASYNC_MAIL_QUEUED))
    asyncs_put_off(handle_loop(handle)); /* under a nested uv_run() its mail may be in the batch */
  while (handle_has(handle, ASYNC_MAIL_QUEUED)) {
    mail_discard(handle_loop(handle), is_of_closing_async, NULL);
    if (handle_has(handle, ASYNC_MAIL_QUEUED))
      os_yield();
  }
}

static bool is_of_async(struct mail *mail, void *unused) {
  (void)unused;
  return mail->deliver == async_deliver;
}

/* Sends made before the fork are handled by the parent. */
void asyncs_after_fork(struct loop *loop) {
  mail_discard(loop, is_of_async, NULL);
  loop->signalled = NULL;
  LIST_EACH(node, loop_handles(loop)) {
    struct handle *handle = CONTAINER_OF(node, struct handle, link);
    if (handle->type != UV_ASYNC)
      continue;
    handle_clear(handle, ASYNC_MAIL_QUEUED);
    if (!handle_is_closing(handle))
      atomic_fetch_and(&((struct async *)handle)->state, ~SIGNALLED);
  }
}

static void describe(const uv_handle_t *handle, struct description *description) {
  description->callback = (any_function)async_of((const uv_async_t *)handle)->callback;
}

int uv_async_init(uv_loop_t *loop, uv_async_t *handle, uv_async_cb async_cb) {
  static const struct handle_kind kind = {UV_ASYNC, close_async, finish_close, describe, NULL};
  struct async *async = async_of(handle);
  handle_init(loop, async, &kind);
  async->callback = async_cb;
  async->mail.deliver = async_deliver;
  atomic_init(&async->state, loop_of(loop)->asyncs_made++ << 1);
  handle_start(async);
  return 0;
}
