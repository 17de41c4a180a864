/* Bringing recursive watches into step with the disk, a slice of time in each iteration. */
#ifndef XUV_UNIX_NOTIFY_INOTIFY_SCAN_H
#define XUV_UNIX_NOTIFY_INOTIFY_SCAN_H

#include "notify/epoll/inotify_tree.h"

/* The loop's thread goes on scanning until both have run out. */
struct slice {
  uint64_t deadline;
  unsigned sure_steps;
};

/* One that is enough for a small tree, however slow the machine is. */
struct slice inotify_slice(void);

/* Watches what is below a root that has no children yet: as much as fits `slice` now, and the rest
 * later. Every change made after this returns is reported, or its loss is. It gives the first
 * error that it meets, or with `report_errors` reports them as later ones are. */
int inotify_scan_start(struct file_source *tree, struct slice *slice, bool report_errors);

/* Drops the tree's work, and discards its nodes. */
void inotify_scan_stop(struct file_source *tree);

/* Does that but for a new root in the old one's place. Without memory, it does nothing. */
int inotify_scan_reset(struct file_source *tree);

/* Has the name looked up, since an event says that a directory has come, changed or left. */
void inotify_scan_entry(struct file_source *tree, struct inotify_node *parent, const char *name,
                        bool has_left);

/* Gives the trees that have work a slice. */
void inotify_scan_run(struct notifier_state *state, struct slice *slice);

/* Has what is left to scan or to free done at the end of each iteration. That keeps the loop from
 * sleeping, and does not keep it alive. */
void inotify_scan_schedule(struct notifier_state *state);

#endif
