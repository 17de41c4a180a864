/* The nodes of file watches: finding, moving and freeing them. Nothing here recurses. */
#include "notify/epoll/inotify_tree.h"

#include "base/memory.h"

/* The kernel queues an event for each watch that is removed. Many more than this between two reads
 * could overflow the queue that all watches share. */
enum {
  FREE_BATCH = 512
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

const char *inotify_tree_path(const struct inotify_node *node, const char *name,
                              char buffer[PATH_MAX]) {
  return build_path(node, name, true, buffer);
}

/* FNV-1a. */
static size_t hash_name(const struct inotify_node *parent, const char *name) {
  uint32_t hash = (2166136261U ^ (uint32_t)parent->id) * 16777619U;
  for (; *name; name++)
    hash = (hash ^ (uint8_t)*name) * 16777619U;
  return hash;
}

struct inotify_node *inotify_node_child(const struct notifier_state *state,
                                        const struct inotify_node *parent, const char *name,
                                        bool watched, const struct inotify_node *except) {
  struct list *bucket = table_bucket(&state->names, hash_name(parent, name));
  LIST_EACH(link, bucket) {
    struct inotify_node *node = CONTAINER_OF(link, struct inotify_node, by_name.link);
    if (node->parent == parent && (node->id != 0) == watched && node != except &&
        strcmp(node->name, name) == 0)
      return node;
  }
  return NULL;
}

struct inotify_node *inotify_node_next(const struct notifier_state *state, int id,
                                       const struct inotify_node *previous) {
  const struct list *bucket = table_bucket(&state->ids, (size_t)id);
  for (struct list *link = previous ? previous->by_id.link.next : bucket->next; link != bucket;
       link = link->next) {
    struct inotify_node *node = CONTAINER_OF(link, struct inotify_node, by_id.link);
    if (node->id == id)
      return node;
  }
  return NULL;
}

struct inotify_node *inotify_node_top(struct inotify_node *node) {
  while (node->parent)
    node = node->parent;
  return node;
}

static void attach(struct notifier_state *state, struct inotify_node *node,
                   struct inotify_node *parent) {
  node->parent = parent;
  list_append(&parent->children, &node->siblings);
  table_insert(&state->names, &node->by_name, hash_name(parent, node->name));
}

static void detach(struct notifier_state *state, struct inotify_node *node) {
  if (node->parent)
    table_remove(&state->names, &node->by_name);
  if (node->tree && node->tree->root == node)
    node->tree->root = NULL;
  list_remove(&node->siblings);
  node->parent = NULL;
  node->tree = NULL;
}

struct inotify_node *inotify_node_new(struct notifier_state *state, struct inotify_node *parent,
                                      const char *name) {
  size_t size = strlen(name) + 1;
  struct inotify_node *node = memory_allocate(sizeof *node + size);
  if (!node)
    return NULL;
  *node = (struct inotify_node){.name = node->first_name};
  memcpy(node->first_name, name, size);
  list_init(&node->siblings);
  list_init(&node->children);
  list_init(&node->work);
  if (parent)
    attach(state, node, parent);
  return node;
}

void inotify_node_set_id(struct notifier_state *state, struct inotify_node *node, int id) {
  node->id = id;
  table_insert(&state->ids, &node->by_id, (size_t)id);
}

void inotify_node_begin_move(struct file_source *tree, struct inotify_node *node, uint32_t cookie) {
  detach(tree->state, node);
  node->tree = tree;
  node->cookie = cookie;
  list_prepend(&tree->moving, &node->siblings);
}

static void free_name(struct inotify_node *node) {
  if (node->name != node->first_name)
    memory_free(node->name);
}

bool inotify_node_move(struct file_source *tree, struct inotify_node *node,
                       struct inotify_node *parent, const char *name) {
  char *copy = memory_copy_string(name);
  if (!copy) {
    inotify_node_discard(tree->state, node);
    return false;
  }
  detach(tree->state, node);
  free_name(node);
  node->name = copy;
  attach(tree->state, node, parent);
  tree->moves++;
  list_append_all(&tree->candidates, &tree->blocked);
  return true;
}

void inotify_release_id(const struct notifier_state *state, int id) {
  int queue = state->notifier->watcher.fd;
  if (queue >= 0 && !inotify_node_next(state, id, NULL))
    (void)inotify_rm_watch(queue, id);
}

static void free_leaf(struct notifier_state *state, struct inotify_node *node) {
  detach(state, node);
  list_remove(&node->work);
  if (node->id) {
    table_remove(&state->ids, &node->by_id);
    inotify_release_id(state, node->id);
  }
  free_name(node);
  memory_free(node);
}

void inotify_node_discard(struct notifier_state *state, struct inotify_node *node) {
  if (!node->id) {
    free_leaf(state, node);
    return;
  }
  detach(state, node);
  list_prepend(&state->discarded, &node->siblings);
}

static void shrink_if_empty(struct table *table) {
  if (table->count == 0) {
    table_free(table);
    table_init(table);
  }
}

void inotify_free_discarded(struct notifier_state *state) {
  for (; state->freed < FREE_BATCH && !list_is_empty(&state->discarded); state->freed++) {
    struct inotify_node *node = CONTAINER_OF(state->discarded.next, struct inotify_node, siblings);
    while (!list_is_empty(&node->children))
      node = CONTAINER_OF(node->children.next, struct inotify_node, siblings);
    free_leaf(state, node);
  }
  shrink_if_empty(&state->ids);
  shrink_if_empty(&state->names);
}
