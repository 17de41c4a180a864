/* Starts a file request: on the spot, through a shortcut, or on the pool. */
#include "work/fs.h"

#include "seam/fs_shortcut.h"
#include "seam/os_fs.h"
#include "work/pool.h"

static void set_result(uv_fs_t *req, ssize_t result) {
  req->result = result;
  fs_call_of(req)->system_error = os_fs_system_error(result);
}

static void run(void *request) {
  fs_shortcut_watch(request, fs_perform);
}

static void call_back(struct loop *loop, void *request, int status) {
  uv_fs_t *req = request;
  if (status)
    set_result(req, status);
  DISPATCH(loop, "fs", req->cb, req);
}

static void come_back(struct loop *loop, void *request, int status) {
  fs_shortcut_leave(request);
  call_back(loop, request, status);
}

static const struct job_kind done_inline = {UV_FS, NULL, call_back};
static const struct job_kind done_elsewhere = {UV_FS, run, come_back};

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
  int error = job_submit(loop, req, &done_elsewhere);
  if (error) {
    fs_shortcut_leave(req);
    uv_fs_req_cleanup(req);
  }
  return error;
}

int fs_start(uv_fs_t *req) {
  if (!req->cb) {
    run(req);
    return (int)req->result;
  }
  struct loop *loop = loop_of(req->loop);
  enum shortcut outcome = job_would_begin(loop) ? fs_shortcut_try(req) : SHORTCUT_NONE;
  if (outcome == SHORTCUT_DONE) {
    job_adopt(loop, req, &done_inline);
    fs_complete(req, req->result);
    return 0;
  }
  fs_shortcut_enter(req);
  if (outcome == SHORTCUT_NONE)
    return submit(loop, req);
  job_adopt(loop, req, &done_elsewhere);
  if (outcome == SHORTCUT_BEGUN)
    fs_resume(req);
  return 0;
}
