/* Process trees: a child and all that descends from it. A `struct tree` begins the OS's record of
 * one, which lasts until the handle closes, and so may outlast the child. */
#ifndef XUV_SEAM_TREE_H
#define XUV_SEAM_TREE_H

#include "seam/child.h"

struct tree {
  /* Signals every member. `child` is NULL once that has ended. */
  int (*kill)(struct tree *tree, struct child *child, int signum);

  /* The handle is closing: kills every member, holds the handle until they are gone, and frees the
   * record. */
  void (*close)(struct tree *tree);
};

/* As child_spawn(). If that succeeds it calls process_set_tree(). */
int tree_spawn(uv_process_t *owner, const uv_process_options_t *options,
               const xuv_pty_options_t *pty, struct child **result);

/* Supplied by the common code. */
void process_set_tree(uv_process_t *owner, struct tree *tree);

#endif
