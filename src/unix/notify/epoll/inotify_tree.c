/* Keeps a watch's nodes in step with the directories on disk. The disk runs ahead of the events
 * being read, so any path may be gone or be something else by now; the event that says so is still
 * to come, and puts things right. Nothing here recurses, whatever the depth. */
#include "notify/epoll/inotify_tree.h"

#include <stdlib.h>
#include <sys/inotify.h>

#include "base/memory.h"
#include "seam/os_fs.h"
#include "unix.h"

#define WANTED_EVENTS                                                                              \
  (IN_ATTRIB | IN_MODIFY | IN_CREATE | IN_DELETE | IN_MOVE | IN_DELETE_SELF | IN_MOVE_SELF)

struct file_source {
  struct inotify_node *root; /* NULL once the kernel has dropped it */
  struct table names;        /* the other nodes, by parent and name */
};

/* A pass over directories. Each is watched before it is listed, so that no entry slips between. */
struct walk {
  enum {
    WALK_FIRST,  /* an error ends it, and the start fails */
    WALK_NEW,    /* entries and errors are reported */
    WALK_REFRESH /* only errors are */
  } kind;
  struct list queue;
  int error;
};

/* Builds the path of the entry `name` of `node` backwards, from the root's own or from below it. */
static const char *build_path(const struct inotify_node *node, const char *name, bool with_root,
                              char buffer[PATH_MAX]) {
  size_t start = PATH_MAX;
  for (char separator = '\0';; separator = '/', name = node->name, node = node->parent) {
    size_t length = strlen(name);
    if (length >= start)
      return NULL;
    buffer[--start] = separator;
    start -= length;
    memcpy(buffer + start, name, length); /* NOLINT(bugprone-not-null-terminated-result) */
    if (!node || (!node->parent && !with_root))
      return buffer + start;
  }
}

const char *inotify_tree_name(const struct inotify_node *node, const char *name,
                              char buffer[PATH_MAX]) {
  return build_path(node, name, false, buffer);
}

/* FNV-1a. */
static size_t hash_name(const struct inotify_node *parent, const char *name) {
  uint32_t hash = 2166136261U ^ (uint32_t)parent->id;
  for (; *name; name++)
    hash = (hash ^ (uint8_t)*name) * 16777619U;
  return hash;
}

static struct inotify_node *find_child(const struct inotify_node *parent, const char *name) {
  struct list *bucket = table_bucket(&parent->watch->source->names, hash_name(parent, name));
  LIST_EACH(link, bucket) {
    struct inotify_node *node = CONTAINER_OF(link, struct inotify_node, by_name.link);
    if (node->parent == parent && strcmp(node->name, name) == 0)
      return node;
  }
  return NULL;
}

/* A node with this id: of `watch`, or of any watch if that is NULL. */
static struct inotify_node *find_id(const struct notifier *notifier, int id,
                                    const struct file_watch *watch) {
  LIST_EACH(link, table_bucket(&notifier->sources, (size_t)id)) {
    struct inotify_node *node = CONTAINER_OF(link, struct inotify_node, by_id.link);
    if (node->id == id && (!watch || node->watch == watch))
      return node;
  }
  return NULL;
}

static void release_id(const struct notifier *notifier, int id) {
  if (notifier->watcher.fd >= 0 && !find_id(notifier, id, NULL))
    (void)inotify_rm_watch(notifier->watcher.fd, id);
}

static struct inotify_node *node_new(struct file_watch *watch, struct inotify_node *parent,
                                     const char *name, int id) {
  size_t size = strlen(name) + 1;
  struct inotify_node *node = memory_allocate(sizeof *node + size);
  if (!node) {
    release_id(watch->notifier, id);
    return NULL;
  }
  *node = (struct inotify_node){.watch = watch, .parent = parent, .id = id};
  memcpy(node->name, name, size);
  list_init(&node->children);
  list_init(&node->work);
  table_insert(&watch->notifier->sources, &node->by_id, (size_t)id);
  if (parent) {
    list_append(&parent->children, &node->siblings);
    table_insert(&watch->source->names, &node->by_name, hash_name(parent, name));
  }
  return node;
}

static void free_leaf(struct inotify_node *node) {
  struct file_watch *watch = node->watch;
  if (node->parent) {
    list_remove(&node->siblings);
    table_remove(&watch->source->names, &node->by_name);
  } else {
    watch->source->root = NULL;
  }
  list_remove(&node->work);
  table_remove(&watch->notifier->sources, &node->by_id);
  release_id(watch->notifier, node->id);
  memory_free(node);
}

void inotify_tree_forget(struct inotify_node *node) {
  for (const struct inotify_node *above = node->parent; node != above;) {
    while (!list_is_empty(&node->children))
      node = CONTAINER_OF(node->children.next, struct inotify_node, siblings);
    struct inotify_node *leaf = node;
    node = node->parent;
    free_leaf(leaf);
  }
}

void inotify_tree_prune(struct inotify_node *parent, const char *name) {
  struct inotify_node *child = find_child(parent, name);
  if (child)
    inotify_tree_forget(child);
}

static void walk_fail(struct walk *walk, const struct inotify_node *parent, const char *name,
                      struct file_watch *watch, int error) {
  /* What is gone, is no directory, or is closed to this user has nothing to report. */
  if (error == UV_ENOENT || error == UV_ENOTDIR || error == UV_EACCES)
    return;
  char buffer[PATH_MAX];
  if (walk->kind == WALK_FIRST)
    walk->error = error;
  else
    fs_event_report_error(watch->owner, parent ? inotify_tree_name(parent, name, buffer) : NULL,
                          error);
}

static bool is_within(const struct inotify_node *node, const struct inotify_node *top) {
  while (node && node != top)
    node = node->parent;
  return node;
}

/* Gives the subdirectory `name` of `parent` a node, and queues it if it has to be listed. */
static int watch_child(struct walk *walk, struct inotify_node *parent, const char *name) {
  struct file_watch *watch = parent->watch;
  char buffer[PATH_MAX];
  const char *path = build_path(parent, name, true, buffer);
  if (!path)
    return UV_ENAMETOOLONG;
  int id = inotify_add_watch(watch->notifier->watcher.fd, path,
                             WANTED_EVENTS | IN_ONLYDIR | IN_DONT_FOLLOW);
  if (id < 0)
    return -errno;

  struct inotify_node *known = find_id(watch->notifier, id, watch);
  if (known && is_within(parent, known))
    return 0; /* a mount has made a cycle */
  struct inotify_node *namesake = find_child(parent, name);
  if (known && known == namesake) {
    list_remove(&known->siblings);
    list_append(&parent->children, &known->siblings);
    if (walk->kind == WALK_REFRESH && list_is_empty(&known->work))
      list_append(&walk->queue, &known->work);
    return 0;
  }

  /* The new node comes first, to keep the kernel's watch of a directory that has only moved. */
  struct inotify_node *node = node_new(watch, parent, name, id);
  if (!node)
    return UV_ENOMEM;
  if (known && !is_within(known, namesake))
    inotify_tree_forget(known);
  if (namesake)
    inotify_tree_forget(namesake);
  list_append(&walk->queue, &node->work);
  return 0;
}

static void visit_entry(struct walk *walk, struct inotify_node *node, const uv_dirent_t *entry) {
  const char *name = entry->name;
  if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
    return;
  char buffer[PATH_MAX];
  if (walk->kind == WALK_NEW)
    fs_event_report(node->watch->owner, inotify_tree_name(node, name, buffer), UV_RENAME);
  int error = entry->type == UV_DIRENT_DIR || entry->type == UV_DIRENT_UNKNOWN
                  ? watch_child(walk, node, name)
                  : 0;
  if (error)
    walk_fail(walk, node, name, node->watch, error);
}

static int list_directory(struct walk *walk, struct inotify_node *node) {
  char buffer[PATH_MAX];
  const char *path = build_path(node->parent, node->name, true, buffer);
  void *listing;
  int error = path ? os_fs_opendir(path, &listing) : UV_ENAMETOOLONG;
  if (error)
    return error;

  struct list unseen;
  list_move(&node->children, &unseen);
  uv_dirent_t entry;
  while (!walk->error && (error = os_fs_readdir(listing, &entry)) == 0)
    visit_entry(walk, node, &entry);
  os_fs_closedir(listing);
  for (struct list *link; (link = list_take(&unseen));)
    inotify_tree_forget(CONTAINER_OF(link, struct inotify_node, siblings));
  return error == UV_EOF ? 0 : error;
}

static void walk_run(struct walk *walk) {
  for (struct list *link; (link = list_take(&walk->queue));) {
    struct inotify_node *node = CONTAINER_OF(link, struct inotify_node, work);
    int error = walk->error ? 0 : list_directory(walk, node);
    if (error)
      walk_fail(walk, node->parent, node->name, node->watch, error);
  }
}

static int walk_from_root(struct file_watch *watch, struct walk walk) {
  list_init(&walk.queue);
  if (watch->recursive && watch->source && watch->source->root)
    list_append(&walk.queue, &watch->source->root->work);
  walk_run(&walk);
  return walk.error;
}

void inotify_tree_refresh(struct file_watch *watch) {
  (void)walk_from_root(watch, (struct walk){.kind = WALK_REFRESH});
}

void inotify_tree_graft(struct inotify_node *parent, const char *name) {
  struct walk walk = {.kind = WALK_NEW};
  list_init(&walk.queue);
  int error = watch_child(&walk, parent, name);
  if (error)
    walk_fail(&walk, parent, name, parent->watch, error);
  walk_run(&walk);
}

static int watch_root(struct file_watch *watch) {
  /* Subdirectories are found by path later on, when the working directory may be another. */
  char absolute[PATH_MAX];
  while (watch->recursive && !realpath(watch->path, absolute))
    if (errno != EINTR)
      return -errno;
  const char *path = watch->recursive ? absolute : watch->path;
  int id = inotify_add_watch(watch->notifier->watcher.fd, path, WANTED_EVENTS);
  if (id < 0)
    return -errno;
  watch->source->root = node_new(watch, NULL, path, id);
  return watch->source->root ? walk_from_root(watch, (struct walk){.kind = WALK_FIRST}) : UV_ENOMEM;
}

int notifier_add(struct file_watch *watch) {
  watch->source = memory_allocate_zeroed(1, sizeof *watch->source);
  if (!watch->source)
    return UV_ENOMEM;
  table_init(&watch->source->names);
  int error = watch_root(watch);
  if (error) {
    notifier_remove(watch);
    watch->source = NULL;
  } else if (watch->source->root) {
    watch->file_id = watch->source->root->id;
  }
  return error;
}

void notifier_remove(struct file_watch *watch) {
  if (watch->source->root)
    inotify_tree_forget(watch->source->root);
  table_free(&watch->source->names);
  memory_free(watch->source);
}
