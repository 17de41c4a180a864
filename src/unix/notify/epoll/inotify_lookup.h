/* Looking a candidate up on disk, and making the tree agree. */
#ifndef XUV_UNIX_NOTIFY_INOTIFY_LOOKUP_H
#define XUV_UNIX_NOTIFY_INOTIFY_LOOKUP_H

#include "notify/epoll/inotify_tree.h"

/* The last candidate's parent, kept open for the next. It starts zeroed, and must be closed before
 * that node can be freed. */
struct open_directory {
  const struct inotify_node *node;
  int fd;
};

void inotify_lookup_close(struct open_directory *directory);

/* Watches the directory that `candidate` names. If that is new to the tree, the candidate becomes
 * its node, with `*status` from just after the watch began. If not, its node moves here. Gives 0,
 * SCAN_PATH_IS_STALE or an error. */
int inotify_lookup(struct file_source *tree, struct open_directory *directory,
                   struct inotify_node *candidate, struct stat *status);

/* Discards the watched nodes that have the candidate's name, but for `except`. */
void inotify_discard_same_name(struct file_source *tree, const struct inotify_node *candidate,
                               const struct inotify_node *except);

/* Whether `path`, which may be NULL, is a name of `file`. */
bool inotify_path_leads_to(const char *path, struct file_id file);

#endif
