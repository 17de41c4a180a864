/* File events from inotify(7). */
#include <sys/inotify.h>

#include "notify/epoll/inotify_tree.h"
#include "unix.h"

enum {
  READ_SIZE = 8192,
  READS_PER_TURN = 16
};

int notifier_open_queue(void) {
  return (int)count_of(inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
}

void notifier_abandon_queue(int queue) {
  descriptor_close(queue);
}

/* As in libuv, IN_ISDIR counts as a rename: a directory's new attributes are reported as both. */
static int events_of(uint32_t mask) {
  uint32_t changes = IN_ATTRIB | IN_MODIFY;
  return (mask & changes ? UV_CHANGE : 0) | (mask & ~changes ? UV_RENAME : 0);
}

static void on_own_event(struct inotify_node *node, uint32_t mask) {
  struct file_watch *watch = node->watch;
  char buffer[PATH_MAX];
  /* A subdirectory's parent reports all else that happens to it. */
  if (!node->parent)
    fs_event_report(watch->owner, file_watch_name(watch), events_of(mask));
  else if (mask & IN_UNMOUNT)
    fs_event_report(watch->owner, inotify_tree_name(node->parent, node->name, buffer), UV_RENAME);
  if (mask & IN_IGNORED)
    inotify_tree_forget(node);
}

static void on_entry_event(struct inotify_node *node, uint32_t mask, const char *name) {
  char buffer[PATH_MAX];
  fs_event_report(node->watch->owner, inotify_tree_name(node, name, buffer), events_of(mask));
  if (!node->watch->recursive || !(mask & IN_ISDIR))
    return;
  if (mask & (IN_MOVED_FROM | IN_DELETE))
    inotify_tree_prune(node, name);
  /* Not only on arrival: new permissions may have opened a directory, and one that is said to have
   * left may have been exchanged for another. */
  inotify_tree_graft(node, name);
}

/* Handling an event changes the table, but the nodes are first queued out of its way. */
static void on_event(struct notifier *notifier, const struct inotify_event *event) {
  struct list nodes;
  list_init(&nodes);
  LIST_EACH(link, table_bucket(&notifier->sources, (size_t)event->wd)) {
    struct inotify_node *node = CONTAINER_OF(link, struct inotify_node, by_id.link);
    if (node->id == event->wd)
      list_append(&nodes, &node->work);
  }
  for (struct list *link; (link = list_take(&nodes));) {
    struct inotify_node *node = CONTAINER_OF(link, struct inotify_node, work);
    if (event->len > 0)
      on_entry_event(node, event->mask, event->name);
    else
      on_own_event(node, event->mask);
  }
}

static void on_overflow(struct notifier *notifier) {
  LIST_EACH(link, &notifier->watches) {
    struct file_watch *watch = CONTAINER_OF(link, struct file_watch, link);
    fs_event_report_loss(watch->owner);
    inotify_tree_refresh(watch);
  }
}

void notifier_read(struct notifier *notifier) {
  _Alignas(struct inotify_event) char buffer[READ_SIZE];
  for (int reads = 0; reads < READS_PER_TURN; reads++) {
    ssize_t size = read(notifier->watcher.fd, buffer, sizeof buffer);
    if (size <= 0)
      return;
    for (size_t offset = 0; offset < (size_t)size;) {
      const struct inotify_event *event = (void *)(buffer + offset);
      if (event->mask & IN_Q_OVERFLOW)
        on_overflow(notifier);
      else
        on_event(notifier, event);
      offset += sizeof *event + event->len;
    }
  }
}
