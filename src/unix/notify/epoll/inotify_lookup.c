/* The disk may have changed since the event being read, so a node's path may lead nowhere or
 * elsewhere. A name is therefore looked up in a descriptor that is known to be its parent's. */
#include "notify/epoll/inotify_lookup.h"

#include <stdio.h>

#include "fs/file.h"

/* These descriptors need no right to read, and cause no event. */
#define ONLY_LOOK_UP (O_PATH | O_DIRECTORY | O_CLOEXEC)

bool inotify_path_leads_to(const char *path, struct file_id file) {
  struct stat status;
  int error = UV_ENAMETOOLONG;
  if (path)
    SET_UNINTERRUPTED(error, stat(path, &status));
  return !error && file_id_matches(file, &status);
}

void inotify_lookup_close(struct open_directory *directory) {
  if (directory->node)
    descriptor_close(directory->fd);
  directory->node = NULL;
}

static int open_parent(struct open_directory *directory, const struct inotify_node *node) {
  if (directory->node == node)
    return 0;
  inotify_lookup_close(directory);
  char buffer[PATH_MAX];
  const char *path = inotify_tree_path(node->parent, node->name, buffer);
  if (!path)
    return UV_ENAMETOOLONG;
  SET_UNINTERRUPTED(directory->fd, open(path, ONLY_LOOK_UP));
  if (directory->fd < 0)
    return inotify_open_failure(directory->fd);
  struct stat status;
  int error;
  SET_UNINTERRUPTED(error, fstat(directory->fd, &status));
  if (!error && file_id_matches(node->file, &status)) {
    directory->node = node;
    return 0;
  }
  descriptor_close(directory->fd);
  return error ? error : SCAN_PATH_IS_STALE;
}

/* Watches the open directory `fd`. inotify takes only paths, and only the one through /proc is safe
 * from renames. Where /proc is missing, the directory's own is checked afterwards. */
static int add_watch(const struct notifier_state *state, const struct inotify_node *candidate,
                     int fd, int *id, struct stat *status) {
  int queue = state->notifier->watcher.fd;
  char buffer[PATH_MAX];
  (void)snprintf(buffer, sizeof buffer, "/proc/thread-self/fd/%d", fd);
  *id = inotify_add_watch(queue, buffer, WANTED_EVENTS);
  const char *path = NULL;
  if (*id < 0 && errno == ENOENT) {
    path = inotify_tree_path(candidate->parent, candidate->name, buffer);
    if (!path)
      return UV_ENAMETOOLONG;
    *id = inotify_add_watch(queue, path, WANTED_EVENTS | IN_ONLYDIR | IN_DONT_FOLLOW);
  }
  if (*id < 0)
    return inotify_open_failure(-errno);
  int error;
  SET_UNINTERRUPTED(error, fstat(fd, status));
  if (!error && path && !inotify_path_leads_to(path, file_id_of(status)))
    error = SCAN_PATH_IS_STALE;
  if (error)
    inotify_release_id(state, *id);
  return error;
}

static struct inotify_node *find_in_tree(const struct file_source *tree, int id) {
  struct inotify_node *node = NULL;
  do
    node = inotify_node_next(tree->state, id, node);
  while (node && inotify_node_top(node)->tree != tree);
  return node;
}

static bool is_within(const struct inotify_node *node, const struct inotify_node *ancestor) {
  while (node && node != ancestor)
    node = node->parent;
  return node;
}

void inotify_discard_same_name(struct file_source *tree, const struct inotify_node *candidate,
                               const struct inotify_node *except) {
  struct inotify_node *node;
  while ((node = inotify_node_child(tree->state, candidate->parent, candidate->name, true, except)))
    inotify_node_discard(tree->state, node);
}

int inotify_lookup(struct file_source *tree, struct open_directory *directory,
                   struct inotify_node *candidate, struct stat *status) {
  struct inotify_node *parent = candidate->parent;
  int error = open_parent(directory, parent);
  if (error)
    return error;
  int fd;
  SET_UNINTERRUPTED(fd, openat(directory->fd, candidate->name, ONLY_LOOK_UP | O_NOFOLLOW));
  if (fd < 0)
    return fd;
  int id;
  error = add_watch(tree->state, candidate, fd, &id, status);
  descriptor_close(fd);
  if (error)
    return error;

  struct inotify_node *node = find_in_tree(tree, id);
  if (!node) {
    node = candidate;
    node->file = file_id_of(status);
    inotify_node_set_id(tree->state, node, id);
  } else if (is_within(parent, node)) {
    node = NULL; /* a mount has made a cycle, or the events of a move are still to come */
  } else if (node->parent != parent || strcmp(node->name, candidate->name) != 0) {
    error = inotify_node_move(tree, node, parent, candidate->name) ? 0 : UV_ENOMEM;
  }
  inotify_discard_same_name(tree, candidate, node);
  return error;
}
