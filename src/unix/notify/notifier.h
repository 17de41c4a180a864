/* A loop's file watches share one kernel queue, a descriptor that is readable when it has events:
 * inotify, a kqueue or an event port. file_watch.c keeps the queue and its watches; the
 * notifier.c in each poller's folder fills and reads it. */
#ifndef XUV_UNIX_NOTIFY_NOTIFIER_H
#define XUV_UNIX_NOTIFY_NOTIFIER_H

#include "seam/file_watch.h"
#include "watcher.h"

struct notifier {
  struct loop_part part;
  struct watcher watcher; /* of the queue */
  struct list watches;
  struct notifier_state *state; /* the back end's, if it needs any */
};

struct file_watch {
  struct list link;
  struct notifier *notifier;
  uv_fs_event_t *owner;
  const char *path;
  bool recursive;
  int file_id; /* the same for all watches of a file; 0 if the back end cannot tell */
  struct file_source *source; /* the back end's; NULL if the watch reports nothing more */
};

/* The name to report when the watched file or directory has itself changed. */
static inline const char *file_watch_name(const struct file_watch *watch) {
  const char *slash = strrchr(watch->path, '/');
  return slash ? slash + 1 : watch->path;
}

/* A new queue that is closed on exec, or an error. */
int notifier_open_queue(void);

/* In a forked child: lets go of the parent's queue, if it was inherited at all. */
void notifier_abandon_queue(int queue);

/* Reports a bounded number of events, without blocking. */
void notifier_read(struct notifier *notifier);

/* Sets `watch->source`, or fails and leaves nothing behind. */
int notifier_add(struct file_watch *watch);

/* Frees `watch->source`. The queue is -1 if it has been abandoned. */
void notifier_remove(struct file_watch *watch);

/* Frees `notifier->state`. The queue is -1, and no watch has a source. */
void notifier_free_state(struct notifier *notifier);

#endif
