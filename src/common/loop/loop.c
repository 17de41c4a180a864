/* Opening, configuring, forking and closing a loop. */
#include <stdarg.h>

#include "base/memory.h"
#include "loop/handle.h"
#include "loop/phases.h"

static void init_lists(struct loop *loop) {
  struct list *lists[] = {
      loop_handles(loop),       &loop->requests,
      &loop->pending,           &loop->trailing,
      &loop->timers.overflow,   &loop->tasks.ticks,
      &loop->tasks.microtasks,  &loop->tasks.immediates,
      &loop->hooks[HOOK_IDLE],  &loop->hooks[HOOK_PREPARE],
      &loop->hooks[HOOK_CHECK],
  };
  for (size_t i = 0; i < COUNT_OF(lists); i++)
    list_init(lists[i]);
}

static int acquire_resources(struct loop *loop) {
  int error = uv_mutex_init(&loop->metrics.idle_lock);
  if (error)
    return error;
  error = poller_open(&loop->poller);
  if (error)
    uv_mutex_destroy(&loop->metrics.idle_lock);
  return error;
}

int loop_open(uv_loop_t *public) {
  struct loop *loop = memory_allocate_zeroed(1, sizeof *loop);
  int error = loop ? acquire_resources(loop) : UV_ENOMEM;
  if (error) {
    memory_free(loop);
    return error;
  }
  memset(&public->active_handles, 0, sizeof *public - offsetof(uv_loop_t, active_handles));
  public->internal_fields = loop;
  loop->public = public;
  init_lists(loop);
  clock_update(loop);
  mailbox_open(loop);
  io_open(loop);
  return 0;
}

void loop_destroy(struct loop *loop) {
  for (int id = PART_COUNT - 1; id >= 0; id--)
    if (loop->parts[id])
      loop->parts[id]->close(loop, loop->parts[id]);
  mailbox_close(loop);
  io_close(loop);
  poller_close(&loop->poller);
  heap_free(&loop->timers.heap);
  uv_mutex_destroy(&loop->metrics.idle_lock);
  loop->public->internal_fields = NULL;
  memory_free(loop);
}

int uv_loop_close(uv_loop_t *public) {
  struct loop *loop = loop_of(public);
  if (!loop)
    return 0;
  if (!list_is_empty(loop_handles(loop)) || uv_loop_alive(public))
    return UV_EBUSY;
  if (loop->depth > 0)
    loop->closed = true;
  else
    loop_destroy(loop);
  return 0;
}

int uv_loop_fork(uv_loop_t *public) {
  struct loop *loop = loop_of(public);
  int error = io_reopen(loop);
  if (!error) /* a thread that was asking for the idle time may have held it */
    error = uv_mutex_init(&loop->metrics.idle_lock);
  if (error)
    return error;
  mailbox_after_fork(loop);
  asyncs_after_fork(loop);
  for (int id = 0; id < PART_COUNT && !error; id++)
    if (loop->parts[id] && loop->parts[id]->fork)
      error = loop->parts[id]->fork(loop, loop->parts[id]);
  return error;
}

int uv_loop_configure(uv_loop_t *public, uv_loop_option option, ...) {
  struct loop *loop = loop_of(public);
  switch (option) {
  case UV_METRICS_IDLE_TIME: loop->wants_idle_time = true; return 0;
  case UV_LOOP_USE_IO_URING_SQPOLL: loop->wants_io_uring = true; return 0;
  case UV_LOOP_BLOCK_SIGNAL: {
    va_list arguments;
    va_start(arguments, option);
    int signum = va_arg(arguments, int);
    va_end(arguments);
    return io_block_signal(loop, signum);
  }
  default: return UV_ENOSYS;
  }
}

void loop_close_handles(struct loop *loop, uv_close_cb close_cb) {
  LIST_EACH(node, loop_handles(loop)) {
    struct handle *handle = CONTAINER_OF(node, struct handle, link);
    bool is_scope = handle->type == UV_HANDLE;
    if (!handle_has(handle, HANDLE_CLOSING | HANDLE_SCOPED))
      uv_close((uv_handle_t *)handle, is_scope ? NULL : close_cb);
  }
}

int xuv_loop_drain(uv_loop_t *public, uv_close_cb close_cb) {
  struct loop *loop = loop_of(public);
  if (loop->depth > 0)
    return UV_EBUSY;
  while (!list_is_empty(loop_handles(loop)) || uv_loop_alive(public)) {
    loop_close_handles(loop, close_cb);
    uv_run(public, UV_RUN_ONCE);
  }
  return 0;
}
