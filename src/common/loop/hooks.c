/* Idle, prepare and check handles: one callback each, at a fixed point of every iteration. */
#include "loop/handle.h"
#include "loop/phases.h"

struct hook {
  uv_handle_t handle;
  any_function callback;
  struct list link;
};
OVERLAY(hook, uv_idle_t)

/* The last to be started is the first to run. */
static int hook_start(void *any, enum hook_kind kind, any_function callback) {
  struct hook *hook = any;
  if (handle_is_active(hook))
    return 0;
  if (!callback || handle_is_closing(hook))
    return UV_EINVAL;
  hook->callback = callback;
  list_prepend(&handle_loop(hook)->hooks[kind], &hook->link);
  handle_start(hook);
  return 0;
}

static int hook_stop(void *any) {
  list_remove(&hook_of(any)->link);
  handle_stop(any);
  return 0;
}

static void hook_call(struct loop *loop, enum hook_kind kind, struct hook *hook) {
  if (kind == HOOK_IDLE)
    DISPATCH(loop, "idle", (uv_idle_cb)hook->callback, (uv_idle_t *)hook);
  else if (kind == HOOK_PREPARE)
    DISPATCH(loop, "prepare", (uv_prepare_cb)hook->callback, (uv_prepare_t *)hook);
  else
    DISPATCH(loop, "check", (uv_check_cb)hook->callback, (uv_check_t *)hook);
}

void hooks_call(struct loop *loop, enum hook_kind kind) {
  struct list batch;
  list_move(&loop->hooks[kind], &batch);
  for (struct list *node; (node = list_take(&batch));) {
    list_append(&loop->hooks[kind], node);
    hook_call(loop, kind, CONTAINER_OF(node, struct hook, link));
  }
}

static void close_hook(uv_handle_t *handle) {
  hook_stop(handle);
}

static void describe(const uv_handle_t *handle, struct description *description) {
  description->callback = hook_of((const uv_idle_t *)handle)->callback;
}

static int hook_init(uv_loop_t *loop, void *any, enum hook_kind kind) {
  static const struct handle_kind kinds[HOOK_KINDS] = {
      [HOOK_IDLE] = {UV_IDLE, close_hook, NULL, describe, NULL},
      [HOOK_PREPARE] = {UV_PREPARE, close_hook, NULL, describe, NULL},
      [HOOK_CHECK] = {UV_CHECK, close_hook, NULL, describe, NULL},
  };
  struct hook *hook = any;
  handle_init(loop, hook, &kinds[kind]);
  hook->callback = NULL;
  list_init(&hook->link);
  return 0;
}

int uv_idle_init(uv_loop_t *loop, uv_idle_t *idle) {
  return hook_init(loop, idle, HOOK_IDLE);
}

int uv_idle_start(uv_idle_t *idle, uv_idle_cb cb) {
  return hook_start(idle, HOOK_IDLE, (any_function)cb);
}

int uv_idle_stop(uv_idle_t *idle) {
  return hook_stop(idle);
}

int uv_prepare_init(uv_loop_t *loop, uv_prepare_t *prepare) {
  return hook_init(loop, prepare, HOOK_PREPARE);
}

int uv_prepare_start(uv_prepare_t *prepare, uv_prepare_cb cb) {
  return hook_start(prepare, HOOK_PREPARE, (any_function)cb);
}

int uv_prepare_stop(uv_prepare_t *prepare) {
  return hook_stop(prepare);
}

int uv_check_init(uv_loop_t *loop, uv_check_t *check) {
  return hook_init(loop, check, HOOK_CHECK);
}

int uv_check_start(uv_check_t *check, uv_check_cb cb) {
  return hook_start(check, HOOK_CHECK, (any_function)cb);
}

int uv_check_stop(uv_check_t *check) {
  return hook_stop(check);
}
