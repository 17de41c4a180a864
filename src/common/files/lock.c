/* Advisory locks. Only a signal could interrupt a thread that waits for one, and signals are the
 * program's. So the wait is a timer between attempts, each of which goes to the pool, because even
 * one that does not wait may have to ask a file server. */
#include "base/memory.h"
#include "files/operation.h"
#include "loop/timer.h"

enum {
  LONGEST_PAUSE_MS = 32
};

struct lock {
  struct file_operation operation;
  uv_timer_t timer; /* active between attempts */
  uint64_t pause;
  uv_file file;
  int flags;
  bool is_cancelled;
};

static void attempt(struct fs_task *task) {
  struct lock *lock = (struct lock *)task;
  file_operation_set_result(&lock->operation,
                            os_fs_lock(lock->file, lock->flags | XUV_LOCK_NOWAIT));
}

static void on_pause_over(uv_timer_t *timer) {
  struct lock *lock = CONTAINER_OF(timer, struct lock, timer);
  int error =
      lock->is_cancelled ? UV_ECANCELED : fs_task_submit(timer->loop, &lock->operation.task);
  if (error) {
    file_operation_set_result(&lock->operation, error);
    file_operation_finish(&lock->operation);
  }
}

static void after_attempt(struct fs_task *task) {
  struct lock *lock = (struct lock *)task;
  if (lock->is_cancelled) {
    if (lock->operation.result != UV_EAGAIN) /* which has given up any lock */
      (void)os_fs_lock(lock->file, XUV_LOCK_RELEASE);
    file_operation_set_result(&lock->operation, UV_ECANCELED);
  }
  if (lock->operation.result != UV_EAGAIN || lock->flags & XUV_LOCK_NOWAIT) {
    file_operation_finish(&lock->operation);
    return;
  }
  lock->pause = SMALLER(2 * lock->pause + 1, LONGEST_PAUSE_MS);
  uv_timer_start(&lock->timer, on_pause_over, lock->pause, 0);
}

static int cancel(uv_fs_t *req) {
  struct lock *lock = fs_call_of(req)->custom.state;
  lock->is_cancelled = true;
  if (handle_is_active(&lock->timer))
    uv_timer_start(&lock->timer, on_pause_over, 0, 0);
  else
    (void)uv_cancel((uv_req_t *)&lock->operation.task.request);
  return 0;
}

/* A simulated host that waited would hold up its whole world, the lock's owner included. */
static int lock_now(const uv_loop_t *loop, uv_file file, int flags) {
  if (flags & XUV_LOCK_NOWAIT || !simulated_loop(loop))
    return os_fs_lock(file, flags);
  int result = os_fs_lock(file, flags | XUV_LOCK_NOWAIT);
  return result == UV_EAGAIN ? UV_ENOTSUP : result;
}

int xuv_fs_lock(uv_loop_t *loop, uv_fs_t *req, uv_file file, int flags, uv_fs_cb cb) {
  int kind = flags & ~XUV_LOCK_NOWAIT;
  int error = fs_prepare(loop, req, UV_FS_CUSTOM, cb);
  if (error)
    return error;
  if (kind != XUV_LOCK_SHARED && kind != XUV_LOCK_EXCLUSIVE && kind != XUV_LOCK_RELEASE)
    return UV_EINVAL;
  fs_call_of(req)->file = file;
  if (!cb)
    return file_operation_return(req, lock_now(loop, file, flags));

  struct lock *lock = memory_allocate_zeroed(1, sizeof *lock);
  if (!lock)
    return UV_ENOMEM;
  lock->operation.task.run = attempt;
  lock->operation.task.finish = after_attempt;
  lock->file = file;
  lock->flags = flags;
  timer_init_internal(loop, &lock->timer);
  return file_operation_start(&lock->operation, req, cancel);
}
