/* inotify watches one directory at a time. So a file watch is a tree of nodes, which has just its
 * root unless it is recursive, and the notifier's table finds the nodes of an event. */
#ifndef XUV_UNIX_NOTIFY_INOTIFY_TREE_H
#define XUV_UNIX_NOTIFY_INOTIFY_TREE_H

#include <limits.h>

#include "notify/notifier.h"

struct inotify_node {
  struct table_entry by_id;
  struct table_entry by_name; /* unless it is the root */
  struct list siblings;
  struct list children;
  struct list work; /* in a queue of nodes that await something */
  struct file_watch *watch;
  struct inotify_node *parent;
  int id;      /* the kernel's watch descriptor, which all nodes of one inode share */
  char name[]; /* of the root: its path */
};

/* The name to report for the entry `name` of `node`, built in `buffer`. NULL if it is too long. */
const char *inotify_tree_name(const struct inotify_node *node, const char *name,
                              char buffer[PATH_MAX]);

/* If `parent` has a subdirectory `name` that is not watched yet, watches all of it, and reports
 * what it holds: that may have been made before there was a watch to see it. */
void inotify_tree_graft(struct inotify_node *parent, const char *name);

/* Stops watching the subdirectory `name` of `parent`, if there is one, and all below it. */
void inotify_tree_prune(struct inotify_node *parent, const char *name);

/* The kernel has dropped the node's watch. */
void inotify_tree_forget(struct inotify_node *node);

/* Brings a recursive watch up to date with the disk, after events were lost. */
void inotify_tree_refresh(struct file_watch *watch);

#endif
