/* Watching a path by comparing its status at intervals. */
#include "base/memory.h"
#include "base/text.h"
#include "loop/timer.h"
#include "work/subjects.h"

/* One run of polling, from a start to a stop. A stat cannot be interrupted, so a stopped survey
 * lingers until its stat returns, while the handle may go on with another. */
struct survey {
  struct list others; /* a ring of the handle's surveys */
  uv_fs_poll_t *handle;
  uv_fs_poll_cb callback; /* NULL once stopped */
  bool asking;            /* `request` is in use */
  bool has_outcome;
  int status;
  uv_stat_t last_seen; /* by the last stat that succeeded */
  uint64_t interval;
  uint64_t asked_at;
  uv_timer_t timer;
  uv_fs_t request;
  char path[];
};

struct fs_poll {
  uv_handle_t handle;
  struct survey *survey; /* the running one if the handle is active, else any that lingers */
};
OVERLAY(fs_poll, uv_fs_poll_t)

static void survey_free(struct survey *survey) {
  struct fs_poll *poll = fs_poll_of(survey->handle);
  if (list_is_empty(&survey->others)) {
    poll->survey = NULL;
    if (handle_is_closing(poll))
      handle_release(poll);
  } else if (poll->survey == survey) {
    poll->survey = CONTAINER_OF(survey->others.next, struct survey, others);
  }
  list_remove(&survey->others);
  memory_free(survey);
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

static void compare(struct survey *survey, int status, const uv_stat_t *found) {
  static const uv_stat_t nothing;
  bool changed = status != survey->status ||
                 (status == 0 && survey->has_outcome && !same_status(&survey->last_seen, found));
  if (changed)
    DISPATCH(handle_loop(survey->handle), "fs_poll", survey->callback, survey->handle, status,
             &survey->last_seen, status ? &nothing : found);
  survey->has_outcome = true;
  survey->status = status;
  if (status == 0)
    survey->last_seen = *found;
}

static void on_timer(uv_timer_t *timer);

/* However long the stat took, the next one keeps to the rhythm. */
static void wait_for_next(struct survey *survey) {
  uint64_t taken = uv_now(survey->handle->loop) - survey->asked_at;
  uv_timer_start(&survey->timer, on_timer, survey->interval - taken % survey->interval, 0);
}

static void on_stat(uv_fs_t *request) {
  struct survey *survey = CONTAINER_OF(request, struct survey, request);
  if (survey->callback)
    compare(survey, (int)request->result, &request->statbuf);
  uv_fs_req_cleanup(request);
  survey->asking = false;
  if (survey->callback)
    wait_for_next(survey);
  else
    survey_free(survey);
}

static int ask(struct survey *survey) {
  survey->asked_at = uv_now(survey->handle->loop);
  int error = uv_fs_stat(survey->handle->loop, &survey->request, survey->path, on_stat);
  survey->asking = !error;
  if (error)
    uv_fs_req_cleanup(&survey->request);
  return error;
}

/* A turn missed for lack of memory loses nothing: the next one sees the change. */
static void on_timer(uv_timer_t *timer) {
  struct survey *survey = CONTAINER_OF(timer, struct survey, timer);
  if (ask(survey))
    wait_for_next(survey);
}

int uv_fs_poll_init(uv_loop_t *loop, uv_fs_poll_t *handle) {
  handle_init(loop, handle, UV_FS_POLL);
  fs_poll_of(handle)->survey = NULL;
  return 0;
}

int uv_fs_poll_start(uv_fs_poll_t *handle, uv_fs_poll_cb poll_cb, const char *path,
                     unsigned int interval) {
  if (handle_is_active(handle))
    return 0;
  if (handle_is_closing(handle) || !poll_cb || !path)
    return UV_EINVAL;
  size_t size = strlen(path) + 1;
  struct survey *survey = memory_allocate_zeroed(1, sizeof *survey + size);
  if (!survey)
    return UV_ENOMEM;
  survey->handle = handle;
  survey->callback = poll_cb;
  survey->interval = LARGER(interval, 1);
  memcpy(survey->path, path, size);
  timer_init_internal(handle->loop, &survey->timer);
  int error = ask(survey);
  if (error) {
    memory_free(survey);
    return error;
  }

  struct fs_poll *poll = fs_poll_of(handle);
  list_init(&survey->others);
  if (poll->survey)
    list_append(&poll->survey->others, &survey->others);
  poll->survey = survey;
  handle_start(handle);
  return 0;
}

int uv_fs_poll_stop(uv_fs_poll_t *handle) {
  if (!handle_is_active(handle))
    return 0;
  handle_stop(handle);
  struct survey *survey = fs_poll_of(handle)->survey;
  survey->callback = NULL;
  uv_timer_stop(&survey->timer);
  if (!survey->asking)
    survey_free(survey);
  return 0;
}

void fs_poll_close(uv_fs_poll_t *handle) {
  uv_fs_poll_stop(handle);
  if (fs_poll_of(handle)->survey)
    handle_hold(handle);
}

int uv_fs_poll_getpath(uv_fs_poll_t *handle, char *buffer, size_t *size) {
  const char *path = handle_is_active(handle) ? fs_poll_of(handle)->survey->path : NULL;
  return text_copy_out_if_any(path, buffer, size);
}

any_function fs_poll_callback(const uv_fs_poll_t *handle) {
  return (any_function)fs_poll_of(handle)->survey->callback;
}
