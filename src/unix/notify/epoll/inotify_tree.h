/* inotify watches one directory at a time. So a file watch is a tree of nodes, which has just its
 * root unless it is recursive. No operation here takes longer for a larger subtree.
 *
 * A node without a parent is a tree's root; or is moving, between the two events of a rename; or
 * is discarded, and waits to be freed with all below it. */
#ifndef XUV_UNIX_NOTIFY_INOTIFY_TREE_H
#define XUV_UNIX_NOTIFY_INOTIFY_TREE_H

#include <limits.h>
#include <sys/inotify.h>

#include "base/table.h"
#include "loop/dispatch.h"
#include "notify/epoll/inotify_listing.h"
#include "notify/notifier.h"

#define WANTED_EVENTS                                                                              \
  (IN_ATTRIB | IN_MODIFY | IN_CREATE | IN_DELETE | IN_MOVE | IN_DELETE_SELF | IN_MOVE_SELF)

/* A watched file or directory; or a candidate, which is a name that has yet to be looked up. */
struct inotify_node {
  struct table_entry by_id;   /* unless it is a candidate */
  struct table_entry by_name; /* if it has a parent */
  struct list siblings;       /* or the others that are moving, or discarded */
  struct list children;
  struct list work; /* in one of its tree's queues, or in a listing */
  struct inotify_node *parent;
  struct file_source *tree; /* only of a root or a moving node */
  char *name;               /* of the root: its path */
  struct file_id file;      /* in a recursive watch */
  int id; /* the kernel's watch descriptor, which all nodes of one inode share; 0 in a candidate */
  uint32_t cookie; /* of a moving node: pairs the two events */
  enum scan_kind scan;
  bool has_left; /* of a candidate: the last event said that the name is gone */
  char first_name[];
};

/* One watch's tree. */
struct file_source {
  struct file_watch *watch;
  struct notifier_state *state;
  struct inotify_node *root; /* NULL once the kernel has dropped it */
  struct list moving;
  bool recursive;
  unsigned moves;      /* counts the moves of its nodes */
  struct list blocked; /* nodes whose work waits for a move, because their path is stale */

  /* The rest is inotify_scan.c's. */
  struct list candidates;
  struct list unlisted;
  struct scan_job *job;
  struct list busy;      /* in the state's list */
  struct timespec since; /* when the start returned */
  bool was_idle;         /* before the work that is now queued */
  bool owes_loss;        /* an entry may have gone before its directory was watched */
  bool has_gaps;         /* a directory could not be watched */
};

struct notifier_state {
  struct notifier *notifier;
  struct loop *loop;
  struct table ids;
  struct table names;
  struct list discarded;
  unsigned freed;   /* nodes, since the kernel's queue last had its turn to be read */
  struct list busy; /* trees with work for the loop's thread */
  struct deferred next_slice;
};

/* A candidate in `parent`, or if that is NULL a node to become a root. NULL without memory. */
struct inotify_node *inotify_node_new(struct notifier_state *state, struct inotify_node *parent,
                                      const char *name);
void inotify_node_set_id(struct notifier_state *state, struct inotify_node *node, int id);

/* The ancestor that has no parent, which may be `node` itself. */
struct inotify_node *inotify_node_top(struct inotify_node *node);

/* The candidate of that name or, with `watched`, the first other node to have been given it: an
 * exchange of two names leaves one with both nodes between its events. Never `except`. */
struct inotify_node *inotify_node_child(const struct notifier_state *state,
                                        const struct inotify_node *parent, const char *name,
                                        bool watched, const struct inotify_node *except);

/* The next node with this id after `previous`, or the first if that is NULL. */
struct inotify_node *inotify_node_next(const struct notifier_state *state, int id,
                                       const struct inotify_node *previous);

/* For the entry `name` of `node`: the name to report, and the path on disk, built in `buffer`.
 * NULL if it is too long. */
const char *inotify_tree_name(const struct inotify_node *node, const char *name,
                              char buffer[PATH_MAX]);
const char *inotify_tree_path(const struct inotify_node *node, const char *name,
                              char buffer[PATH_MAX]);

void inotify_node_begin_move(struct file_source *tree, struct inotify_node *node, uint32_t cookie);

/* Gives `node` another place, and the tree's blocked work another try. Without memory for the name
 * it discards the node, and returns false. */
bool inotify_node_move(struct file_source *tree, struct inotify_node *node,
                       struct inotify_node *parent, const char *name);

/* Takes `node` and all below it out of use. Only a candidate is freed at once. */
void inotify_node_discard(struct notifier_state *state, struct inotify_node *node);

/* Removes the kernel's watch, unless a node has it. */
void inotify_release_id(const struct notifier_state *state, int id);

/* Frees a batch of discarded nodes, less those that `state->freed` counts. */
void inotify_free_discarded(struct notifier_state *state);

#endif
