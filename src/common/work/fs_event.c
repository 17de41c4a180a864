/* File events: the handle, and the queue of reports between the OS and the user's callback. */
#include "base/memory.h"
#include "base/text.h"
#include "loop/handle.h"
#include "seam/file_watch.h"
#include "seam/os.h"

struct report {
  struct deferred delivery;
  struct list link; /* in its subscription's `reports` */
  uv_fs_event_t *handle;
  char *name; /* follows the report in memory; NULL in a subscription's `nameless` */
  int events;
  int status;
};

/* What an active handle holds. */
struct subscription {
  struct file_watch *watch;
  uv_fs_event_cb callback;
  struct list reports;
  struct report nameless; /* needs no memory, and so stands in for the reports that found none */
};

struct fs_event {
  uv_handle_t handle;
  char *path; /* follows the subscription in memory */
  struct subscription *subscription;
  /* Stopped by the running callback. It lasts until that returns, so a restart loses nothing. */
  struct subscription *paused;
  unsigned pins;
  bool in_callback;
};
OVERLAY(fs_event, uv_fs_event_t)

static void subscription_free(struct subscription *subscription) {
  if (subscription->watch)
    file_watch_close(subscription->watch);
  for (struct list *link; (link = list_take(&subscription->reports));)
    memory_free(CONTAINER_OF(link, struct report, link));
  memory_free(subscription);
}

static void drop_paused(struct fs_event *event) {
  if (event->paused)
    subscription_free(event->paused);
  event->paused = NULL;
}

static void deliver(struct deferred *delivery) {
  struct report *queued = CONTAINER_OF(delivery, struct report, delivery);
  list_remove(&queued->link);
  struct report report = *queued;
  queued->status = 0;
  struct fs_event *event = fs_event_of(report.handle);
  uv_fs_event_cb callback = event->subscription->callback;
  const char *name = !report.name && os_hosts_python() ? "" : report.name; /* uvloop would crash */
  event->in_callback = true;
  DISPATCH(handle_loop(report.handle), "fs_event", callback, report.handle, name,
           report.status ? 0 : report.events, report.status);
  event->in_callback = false;
  drop_paused(event);
  if (report.name)
    memory_free(queued);
}

static void report_init(struct report *report, uv_fs_event_t *handle, char *name, int events) {
  *report = (struct report){.handle = handle, .events = events};
  report->name = name;
  deferred_init(&report->delivery);
  list_init(&report->link);
}

static void queue_report(uv_fs_event_t *handle, const char *name, int events, int status) {
  struct subscription *subscription = fs_event_of(handle)->subscription;
  if (!subscription)
    return;
  size_t size = name ? strlen(name) + 1 : 0;
  struct report *report = name ? memory_allocate(sizeof *report + size) : NULL;
  if (report) {
    report_init(report, handle, memcpy(report + 1, name, size), events);
    list_append(&subscription->reports, &report->link);
  } else {
    report = &subscription->nameless;
  }
  if (status)
    report->status = status;
  deferred_queue(&handle_loop(handle)->pending, &report->delivery, deliver);
}

void fs_event_report(uv_fs_event_t *owner, const char *name, int events) {
  queue_report(owner, name, events, 0);
}

void fs_event_report_loss(uv_fs_event_t *owner) {
  queue_report(owner, NULL, UV_CHANGE, 0);
}

void fs_event_report_error(uv_fs_event_t *owner, const char *name, int error) {
  queue_report(owner, name, 0, error);
}

void fs_event_pin(uv_fs_event_t *owner) {
  fs_event_of(owner)->pins++;
}

void fs_event_unpin(uv_fs_event_t *owner) {
  if (--fs_event_of(owner)->pins == 0)
    handle_release(owner);
}

static void unsubscribe(struct fs_event *event) {
  LIST_EACH(link, &event->subscription->reports)
    deferred_cancel(&CONTAINER_OF(link, struct report, link)->delivery);
  deferred_cancel(&event->subscription->nameless.delivery);
  if (event->in_callback && event->subscription->watch)
    event->paused = event->subscription;
  else
    subscription_free(event->subscription);
  event->subscription = NULL;
  event->path = NULL;
}

static void resume_reports(struct fs_event *event) {
  if (!event->paused || !file_watch_is_same(event->paused->watch, event->subscription->watch))
    return;
  for (struct list *link; (link = list_take(&event->paused->reports));) {
    list_append(&event->subscription->reports, link);
    deferred_queue(&handle_loop(event)->pending, &CONTAINER_OF(link, struct report, link)->delivery,
                   deliver);
  }
}

int uv_fs_event_start(uv_fs_event_t *handle, uv_fs_event_cb cb, const char *path,
                      unsigned int flags) {
  if (handle_is_active(handle) || handle_is_closing(handle) || !cb || !path)
    return UV_EINVAL;
  if (handle_loop(handle)->simulator)
    return UV_ENOTSUP;
  size_t size = strlen(path) + 1;
  struct subscription *subscription = memory_allocate(sizeof *subscription + size);
  if (!subscription)
    return UV_ENOMEM;
  subscription->watch = NULL;
  subscription->callback = cb;
  list_init(&subscription->reports);
  report_init(&subscription->nameless, handle, NULL, UV_CHANGE);

  struct fs_event *event = fs_event_of(handle);
  event->subscription = subscription;
  event->path = memcpy(subscription + 1, path, size);
  int error =
      file_watch_open(handle, event->path, flags & UV_FS_EVENT_RECURSIVE, &subscription->watch);
  if (error) {
    unsubscribe(event);
    return error;
  }
  resume_reports(event);
  drop_paused(event);
  handle_start(handle);
  return 0;
}

int uv_fs_event_stop(uv_fs_event_t *handle) {
  if (handle_is_active(handle)) {
    handle_stop(handle);
    unsubscribe(fs_event_of(handle));
  }
  return 0;
}

static void close_fs_event(uv_handle_t *any) {
  uv_fs_event_t *handle = (uv_fs_event_t *)any;
  uv_fs_event_stop(handle);
  drop_paused(fs_event_of(handle));
  if (fs_event_of(handle)->pins > 0)
    handle_hold(handle);
}

int uv_fs_event_getpath(uv_fs_event_t *handle, char *buffer, size_t *size) {
  return text_copy_out_if_any(fs_event_of(handle)->path, buffer, size);
}

static void describe(const uv_handle_t *handle, struct description *description) {
  const struct fs_event *event = fs_event_of((const uv_fs_event_t *)handle);
  description->callback = (any_function)event->subscription->callback;
  description_add(description, "%s", event->path);
}

int uv_fs_event_init(uv_loop_t *loop, uv_fs_event_t *handle) {
  static const struct handle_kind kind = {UV_FS_EVENT, close_fs_event, NULL, describe, NULL};
  handle_init(loop, handle, &kind);
  fs_event_of(handle)->subscription = NULL;
  fs_event_of(handle)->path = NULL;
  fs_event_of(handle)->paused = NULL;
  fs_event_of(handle)->pins = 0;
  fs_event_of(handle)->in_callback = false;
  return 0;
}
