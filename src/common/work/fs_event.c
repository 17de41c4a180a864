/* File events: the handle, and the queue of reports between the OS and the user's callback. */
#include "base/memory.h"
#include "base/text.h"
#include "loop/handle.h"
#include "seam/file_watch.h"
#include "work/subjects.h"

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
  unsigned pins;
};
OVERLAY(fs_event, uv_fs_event_t)

static void deliver(struct deferred *delivery) {
  struct report *queued = CONTAINER_OF(delivery, struct report, delivery);
  list_remove(&queued->link);
  struct report report = *queued;
  queued->status = 0;
  uv_fs_event_cb callback = fs_event_of(report.handle)->subscription->callback;
  DISPATCH(handle_loop(report.handle), "fs_event", callback, report.handle, report.name,
           report.status ? 0 : report.events, report.status);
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
  for (struct list *link; (link = list_take(&event->subscription->reports));) {
    struct report *report = CONTAINER_OF(link, struct report, link);
    deferred_cancel(&report->delivery);
    memory_free(report);
  }
  deferred_cancel(&event->subscription->nameless.delivery);
  memory_free(event->subscription);
  event->subscription = NULL;
  event->path = NULL;
}

int uv_fs_event_init(uv_loop_t *loop, uv_fs_event_t *handle) {
  handle_init(loop, handle, UV_FS_EVENT);
  fs_event_of(handle)->subscription = NULL;
  fs_event_of(handle)->path = NULL;
  fs_event_of(handle)->pins = 0;
  return 0;
}

int uv_fs_event_start(uv_fs_event_t *handle, uv_fs_event_cb cb, const char *path,
                      unsigned int flags) {
  if (handle_is_active(handle) || handle_is_closing(handle) || !cb || !path)
    return UV_EINVAL;
  size_t size = strlen(path) + 1;
  struct subscription *subscription = memory_allocate(sizeof *subscription + size);
  if (!subscription)
    return UV_ENOMEM;
  subscription->callback = cb;
  list_init(&subscription->reports);
  report_init(&subscription->nameless, handle, NULL, UV_CHANGE);

  struct fs_event *event = fs_event_of(handle);
  event->subscription = subscription;
  event->path = memcpy(subscription + 1, path, size);
  int error =
      file_watch_open(handle, event->path, flags & UV_FS_EVENT_RECURSIVE, &subscription->watch);
  if (error)
    unsubscribe(event);
  else
    handle_start(handle);
  return error;
}

int uv_fs_event_stop(uv_fs_event_t *handle) {
  if (handle_is_active(handle)) {
    handle_stop(handle);
    file_watch_close(fs_event_of(handle)->subscription->watch);
    unsubscribe(fs_event_of(handle));
  }
  return 0;
}

void fs_event_close(uv_fs_event_t *handle) {
  uv_fs_event_stop(handle);
  if (fs_event_of(handle)->pins > 0)
    handle_hold(handle);
}

int uv_fs_event_getpath(uv_fs_event_t *handle, char *buffer, size_t *size) {
  return text_copy_out_if_any(fs_event_of(handle)->path, buffer, size);
}

any_function fs_event_callback(const uv_fs_event_t *handle) {
  return (any_function)fs_event_of(handle)->subscription->callback;
}
