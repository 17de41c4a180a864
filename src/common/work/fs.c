/* Starts a file request: on the spot, through a shortcut, or on the pool. */
#include "work/fs.h"

#include "seam/fs_shortcut.h"
#include "seam/os_fs.h"
#include "work/pool.h"

/* Bounds the inline work between two polls, in units of about a microsecond. What a busy loop asks
 * beyond that goes to the pool, which is cheap in bulk and has other processors to use. */
enum {
  INLINE_BUDGET = 128,
  WEIGHT_OF_LOOKUP = 4, /* any request but a read takes several system calls */
  BYTES_PER_WEIGHT = 16 * 1024
};

static void set_result(uv_fs_t *req, ssize_t result) {
  req->result = result;
  fs_call_of(req)->system_error = os_fs_system_error(result);
}

static struct fs_task *task_of(uv_fs_t *req) {
  return req->fs_type == UV_FS_CUSTOM ? CONTAINER_OF(req, struct fs_task, request) : NULL;
}

static void run(void *request) {
  struct fs_task *task = task_of(request);
  struct loop *host = simulated_loop(((uv_fs_t *)request)->loop);
  if (task)
    task->run(task);
  else if (UNLIKELY(host))
    host->simulator->perform(host, request);
  else
    fs_shortcut_watch(request, fs_perform);
}

static void finish(struct loop *loop, void *request, int status) {
  uv_fs_t *req = request;
  struct fs_task *task = task_of(req);
  if (task) {
    task->finish(task);
    return;
  }
  if (fs_call_of(req)->weight > 0)
    loop->inline_jobs -= fs_call_of(req)->weight;
  else
    fs_shortcut_leave(req);
  if (status)
    set_result(req, status);
  DISPATCH(loop, "fs", req->cb, req);
}

static const struct job_kind kind = {UV_FS, run, finish};

int fs_task_submit(uv_loop_t *loop, struct fs_task *task) {
  (void)fs_prepare(loop, &task->request, UV_FS_CUSTOM, NULL);
  return job_submit(loop_of(loop), &task->request, &kind);
}

void fs_complete(uv_fs_t *req, ssize_t result) {
  set_result(req, result);
  job_complete(loop_of(req->loop), req);
}

/* If no thread can be had, what has been moved so far is the result. */
void fs_resume(uv_fs_t *req) {
  size_t moved = fs_call_of(req)->range.length;
  int error = job_continue(loop_of(req->loop), req);
  if (error)
    fs_complete(req, moved > 0 ? (ssize_t)moved : error);
}

/* Callers do not clean up after a request that was refused. */
static int submit(struct loop *loop, uv_fs_t *req) {
  int error = job_submit(loop, req, &kind);
  if (error) {
    fs_shortcut_leave(req);
    uv_fs_req_cleanup(req);
  }
  return error;
}

static void complete_inline(struct loop *loop, uv_fs_t *req) {
  struct fs_call *call = fs_call_of(req);
  call->weight = req->fs_type == UV_FS_READ ? (uint16_t)(1 + call->range.length / BYTES_PER_WEIGHT)
                                            : WEIGHT_OF_LOOKUP;
  loop->inline_jobs += call->weight;
  job_adopt(loop, req, &kind);
  fs_complete(req, req->result);
}

/* Looking a path up from the caches takes several system calls, so a loop that has other requests
 * to see to leaves that to a worker that is spinning anyway. */
static bool should_try_shortcut(struct loop *loop, uv_fs_type type) {
  if (loop->inline_jobs >= INLINE_BUDGET)
    return false;
  enum job_start start = job_would_start(loop);
  if (start == START_ON_SPINNING_WORKER && loop->jobs > 0)
    return type != UV_FS_STAT && type != UV_FS_LSTAT && type != UV_FS_OPEN;
  return start != START_LATER;
}

int fs_start(uv_fs_t *req) {
  if (!req->cb) {
    run(req);
    return (int)req->result;
  }
  struct loop *loop = loop_of(req->loop);
  bool may_try = should_try_shortcut(loop, req->fs_type);
  enum shortcut outcome = may_try ? fs_shortcut_try(req) : SHORTCUT_NONE;
  if (outcome == SHORTCUT_DONE) {
    complete_inline(loop, req);
    return 0;
  }
  fs_shortcut_enter(req);
  if (outcome == SHORTCUT_NONE)
    return submit(loop, req);
  job_adopt(loop, req, &kind);
  if (outcome == SHORTCUT_BEGUN)
    fs_resume(req);
  return 0;
}
