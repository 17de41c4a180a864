/* Watching a path by comparing its status at intervals. */
#include "base/memory.h"
#include "base/text.h"
#include "loop/timer.h"

/* One session of polling, from a start to a stop. A stat cannot be interrupted, so a stopped
 * session lingers until its stat returns, while the handle may go on with another. */
struct session {
  struct list others; /* a ring of the handle's sessions */
  uv_fs_poll_t *handle;
  uv_fs_poll_cb callback; /* NULL once stopped */
  bool stat_in_flight;    /* `request` is in use */
  bool has_outcome;
  int status;
  uv_stat_t last_seen; /* by the last stat that succeeded */
  uint64_t interval;
  uint64_t stat_started_at;
  uv_timer_t timer;
  uv_fs_t request;
  char path[];
};

struct fs_poll {
  uv_handle_t handle;
  struct session *session; /* the running one, or else any whose stat is in flight */
};
OVERLAY(fs_poll, uv_fs_poll_t)

static void session_free(struct session *session) {
  struct fs_poll *poll = fs_poll_of(session->handle);
  if (list_is_empty(&session->others)) {
    poll->session = NULL;
    if (handle_is_closing(poll))
      handle_release(poll);
  } else if (poll->session == session) {
    poll->session = CONTAINER_OF(session->others.next, struct session, others);
  }
  list_remove(&session->others);
  memory_free(session);
}

static bool same_time(uv_timespec_t a, uv_timespec_t b) {
  return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

/* Reading a file changes its access time, and does not count. */
static bool same_status(const uv_stat_t *a, const uv_stat_t *b) {
  return same_time(a->st_ctim, b->st_ctim) && same_time(a->st_mtim, b->st_mtim) &&
         same_time(a->st_birthtim, b->st_birthtim) && a->st_size == b->st_size &&
         a->st_mode == b->st_mode && a->st_uid == b->st_uid && a->st_gid == b->st_gid &&
         a->st_ino == b->st_ino && a->st_dev == b->st_dev && a->st_flags == b->st_flags &&
         a->st_gen == b->st_gen;
}

static void compare(struct session *session, int status, const uv_stat_t *found) {
  static const uv_stat_t nothing;
  bool changed = status != session->status ||
                 (status == 0 && session->has_outcome && !same_status(&session->last_seen, found));
  if (changed)
    DISPATCH(handle_loop(session->handle), "fs_poll", session->callback, session->handle, status,
             &session->last_seen, status ? &nothing : found);
  session->has_outcome = true;
  session->status = status;
  if (status == 0)
    session->last_seen = *found;
}

static void on_timer(uv_timer_t *timer);

/* However long the stat took, the next one starts a whole number of intervals after it. */
static void wait_for_next(struct session *session) {
  uint64_t taken = uv_now(session->handle->loop) - session->stat_started_at;
  uv_timer_start(&session->timer, on_timer, session->interval - taken % session->interval, 0);
}

static void on_stat(uv_fs_t *request) {
  dispatch_is_own(request->loop);
  struct session *session = CONTAINER_OF(request, struct session, request);
  if (session->callback)
    compare(session, (int)request->result, &request->statbuf);
  uv_fs_req_cleanup(request);
  session->stat_in_flight = false;
  if (session->callback)
    wait_for_next(session);
  else
    session_free(session);
}

static int start_stat(struct session *session) {
  session->stat_started_at = uv_now(session->handle->loop);
  int error = uv_fs_stat(session->handle->loop, &session->request, session->path, on_stat);
  session->stat_in_flight = !error;
  if (error)
    uv_fs_req_cleanup(&session->request);
  return error;
}

/* A turn missed for lack of memory loses nothing: the next one sees the change. */
static void on_timer(uv_timer_t *timer) {
  struct session *session = CONTAINER_OF(timer, struct session, timer);
  if (start_stat(session))
    wait_for_next(session);
}

int uv_fs_poll_start(uv_fs_poll_t *handle, uv_fs_poll_cb poll_cb, const char *path,
                     unsigned int interval) {
  if (handle_is_active(handle))
    return 0;
  if (handle_is_closing(handle) || !poll_cb || !path)
    return UV_EINVAL;
  size_t size = strlen(path) + 1;
  struct session *session = memory_allocate_zeroed(1, sizeof *session + size);
  if (!session)
    return UV_ENOMEM;
  session->handle = handle;
  session->callback = poll_cb;
  session->interval = LARGER(interval, 1);
  memcpy(session->path, path, size);
  timer_init_internal(handle->loop, &session->timer);
  int error = start_stat(session);
  if (error) {
    memory_free(session);
    return error;
  }

  struct fs_poll *poll = fs_poll_of(handle);
  list_init(&session->others);
  if (poll->session)
    list_append(&poll->session->others, &session->others);
  poll->session = session;
  handle_start(handle);
  return 0;
}

int uv_fs_poll_stop(uv_fs_poll_t *handle) {
  if (!handle_is_active(handle))
    return 0;
  handle_stop(handle);
  struct session *session = fs_poll_of(handle)->session;
  session->callback = NULL;
  uv_timer_stop(&session->timer);
  if (!session->stat_in_flight)
    session_free(session);
  return 0;
}

static void close_fs_poll(uv_handle_t *any) {
  uv_fs_poll_t *handle = (uv_fs_poll_t *)any;
  uv_fs_poll_stop(handle);
  if (fs_poll_of(handle)->session)
    handle_hold(handle);
}

int uv_fs_poll_getpath(uv_fs_poll_t *handle, char *buffer, size_t *size) {
  const char *path = handle_is_active(handle) ? fs_poll_of(handle)->session->path : NULL;
  return text_copy_out_if_any(path, buffer, size);
}

static void describe(const uv_handle_t *handle, struct description *description) {
  const struct session *session = fs_poll_of((const uv_fs_poll_t *)handle)->session;
  description->callback = (any_function)session->callback;
  description_add(description, "%s", session->path);
}

int uv_fs_poll_init(uv_loop_t *loop, uv_fs_poll_t *handle) {
  static const struct handle_kind kind = {UV_FS_POLL, close_fs_poll, NULL, describe, NULL};
  handle_init(loop, handle, &kind);
  fs_poll_of(handle)->session = NULL;
  return 0;
}
