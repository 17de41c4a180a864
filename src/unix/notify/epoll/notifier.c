/* File events from inotify(7). Events move and discard nodes without a look at the disk, so that a
 * tree has the names of the event being read. What needs a look is queued for inotify_scan.c. */
#include <stdlib.h>

#include "base/memory.h"
#include "notify/epoll/inotify_scan.h"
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

static void on_own_event(struct file_source *tree, struct inotify_node *node, uint32_t mask) {
  uv_fs_event_t *owner = tree->watch->owner;
  char buffer[PATH_MAX];
  /* A subdirectory's parent reports all else that happens to it. */
  if (!node->parent) {
    fs_event_report(owner, file_watch_name(tree->watch), events_of(mask));
  } else if (mask & IN_UNMOUNT) {
    fs_event_report(owner, inotify_tree_name(node->parent, node->name, buffer), UV_RENAME);
    inotify_scan_entry(tree, node->parent, node->name, false);
  }
  if (mask & IN_IGNORED && node->parent)
    inotify_node_discard(tree->state, node);
  else if (mask & IN_IGNORED)
    inotify_scan_stop(tree);
}

static void end_move(struct file_source *tree, struct inotify_node *parent,
                     const struct inotify_event *event) {
  LIST_EACH(link, &tree->moving) {
    struct inotify_node *node = CONTAINER_OF(link, struct inotify_node, siblings);
    if (node->cookie == event->cookie) {
      (void)inotify_node_move(tree, node, parent, event->name);
      return;
    }
  }
}

static void on_entry_event(struct file_source *tree, struct inotify_node *node,
                           const struct inotify_event *event) {
  char buffer[PATH_MAX];
  uint32_t mask = event->mask;
  fs_event_report(tree->watch->owner, inotify_tree_name(node, event->name, buffer),
                  events_of(mask));
  if (!tree->recursive || !(mask & IN_ISDIR))
    return;
  struct inotify_node *child = inotify_node_child(tree->state, node, event->name, true, NULL);
  if (mask & IN_MOVED_FROM && child)
    inotify_node_begin_move(tree, child, event->cookie);
  else if (mask & IN_MOVED_TO)
    end_move(tree, node, event);
  /* Not only on arrival: new permissions may have opened a directory, and one that is said to have
   * left may have been exchanged for another. */
  if (child || !(mask & IN_DELETE))
    inotify_scan_entry(tree, node, event->name, mask & (IN_MOVED_FROM | IN_DELETE));
}

/* A moving node's own IN_MOVE_SELF follows the rename's other events, so if that finds it still
 * moving, it has left the tree. Any other event in it has no name to be reported by; should the
 * directory arrive after all, it is scanned as a new one. */
static void on_event(struct notifier_state *state, const struct inotify_event *event) {
  for (struct inotify_node *node = NULL; (node = inotify_node_next(state, event->wd, node));) {
    struct inotify_node *top = inotify_node_top(node);
    if (!top->tree)
      continue;
    if (top != top->tree->root)
      inotify_node_discard(state, top);
    else if (event->len > 0)
      on_entry_event(top->tree, node, event);
    else
      on_own_event(top->tree, node, event->mask);
  }
}

/* Any node may be out of place now, so recursive watches start again. */
static void on_overflow(struct notifier *notifier) {
  struct slice slice = inotify_slice();
  LIST_EACH(link, &notifier->watches) {
    struct file_watch *watch = CONTAINER_OF(link, struct file_watch, link);
    struct file_source *tree = watch->source;
    if (!tree)
      continue;
    fs_event_report_loss(watch->owner);
    if (!tree->recursive || !tree->root)
      continue;
    if (inotify_scan_reset(tree) == 0)
      (void)inotify_scan_start(tree, &slice, true);
    else
      fs_event_report_error(watch->owner, NULL, UV_ENOMEM);
  }
}

void notifier_read(struct notifier *notifier) {
  struct notifier_state *state = notifier->state;
  _Alignas(struct inotify_event) char buffer[READ_SIZE];
  for (int reads = 0; reads < READS_PER_TURN; reads++) {
    ssize_t size = read(notifier->watcher.fd, buffer, sizeof buffer);
    if (size <= 0)
      break;
    for (size_t offset = 0; offset < (size_t)size;) {
      const struct inotify_event *event = (void *)(buffer + offset);
      if (event->mask & IN_Q_OVERFLOW)
        on_overflow(notifier);
      else
        on_event(state, event);
      offset += sizeof *event + event->len;
    }
  }
  state->freed = 0;
  if (!list_is_empty(&state->busy)) {
    struct slice slice = inotify_slice();
    inotify_scan_run(state, &slice);
  }
  inotify_scan_schedule(state);
}

static struct notifier_state *state_for(const struct file_watch *watch) {
  struct notifier *notifier = watch->notifier;
  if (notifier->state)
    return notifier->state;
  struct notifier_state *state = memory_allocate(sizeof *state);
  if (!state)
    return NULL;
  *state = (struct notifier_state){.notifier = notifier, .loop = loop_of(watch->owner->loop)};
  table_init(&state->ids);
  table_init(&state->names);
  list_init(&state->discarded);
  list_init(&state->busy);
  deferred_init(&state->next_slice);
  return notifier->state = state;
}

void notifier_free_state(struct notifier *notifier) {
  struct notifier_state *state = notifier->state;
  if (!state)
    return;
  do {
    state->freed = 0;
    inotify_free_discarded(state);
  } while (!list_is_empty(&state->discarded));
  deferred_cancel(&state->next_slice);
  memory_free(state);
  notifier->state = NULL;
}

/* A handle that is restarted in its callback still has its earlier watch. If that is of the same
 * tree, the new one takes it over, and there is nothing to scan. */
static bool take_over(struct notifier_state *state, struct file_watch *watch, const char *path) {
  struct inotify_node *node = NULL;
  while (watch->recursive && (node = inotify_node_next(state, watch->file_id, node))) {
    struct file_source *tree = node->tree;
    if (tree && tree->root == node && tree->watch->owner == watch->owner && tree->recursive &&
        !tree->has_gaps && strcmp(node->name, path) == 0) {
      tree->watch->source = NULL;
      tree->watch = watch;
      watch->source = tree;
      return true;
    }
  }
  return false;
}

static int start_tree(struct notifier_state *state, struct file_watch *watch, const char *path) {
  struct file_source *tree = watch->source = memory_allocate(sizeof *tree);
  if (!tree)
    return UV_ENOMEM;
  *tree = (struct file_source){.watch = watch, .state = state};
  struct list *lists[] = {&tree->moving, &tree->blocked, &tree->candidates, &tree->unlisted,
                          &tree->busy};
  for (size_t i = 0; i < COUNT_OF(lists); i++)
    list_init(lists[i]);
  tree->root = inotify_node_new(state, NULL, path);
  if (!tree->root)
    return UV_ENOMEM;
  tree->root->tree = tree;
  inotify_node_set_id(state, tree->root, watch->file_id);
  if (!watch->recursive)
    return 0;

  struct stat status;
  int error;
  SET_UNINTERRUPTED(error, stat(path, &status));
  if (error || !S_ISDIR(status.st_mode))
    return error;
  tree->recursive = true;
  tree->root->file = file_id_of(&status);
  struct slice slice = inotify_slice();
  return inotify_scan_start(tree, &slice, false);
}

int notifier_add(struct file_watch *watch) {
  struct notifier_state *state = state_for(watch);
  if (!state)
    return UV_ENOMEM;
  /* Subdirectories are found by path later on, when the working directory may be another. */
  char absolute[PATH_MAX];
  while (watch->recursive && !realpath(watch->path, absolute))
    if (errno != EINTR)
      return -errno;
  const char *path = watch->recursive ? absolute : watch->path;
  int id = inotify_add_watch(watch->notifier->watcher.fd, path, WANTED_EVENTS);
  if (id < 0)
    return -errno;
  watch->file_id = id;
  int error = take_over(state, watch, path) ? 0 : start_tree(state, watch, path);
  if (error) {
    inotify_release_id(state, id);
    if (watch->source)
      notifier_remove(watch);
    watch->source = NULL;
  }
  inotify_scan_schedule(state);
  return error;
}

void notifier_remove(struct file_watch *watch) {
  struct notifier_state *state = watch->source->state;
  inotify_scan_stop(watch->source);
  memory_free(watch->source);
  inotify_free_discarded(state);
  inotify_scan_schedule(state);
}
