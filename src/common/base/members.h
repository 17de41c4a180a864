/* A set of nodes that is searched by a node's address, so it can tell whether one is a member
 * without reading it. A digital search tree: it never allocates, and is about log2(n) deep. */
#ifndef XUV_BASE_MEMBERS_H
#define XUV_BASE_MEMBERS_H

#include "base/base.h"

struct member {
  struct member *children[2];
};

/* The link that points to `node`, or else the NULL link where it would go. */
static inline struct member **members_find(struct member **link, const struct member *node) {
  uint64_t path = (uintptr_t)node * UINT64_C(0x9e3779b97f4a7c15);
  for (; *link && *link != node; path <<= 1)
    link = &(*link)->children[path >> 63];
  return link;
}

/* These two take the result of members_find(). */

static inline void members_add(struct member **link, struct member *node) {
  *node = (struct member){{NULL, NULL}};
  *link = node;
}

/* Any leaf below a node may take its place. */
static inline void members_remove(struct member **link) {
  struct member **leaf = link;
  assert(*link);
  while ((*leaf)->children[0] || (*leaf)->children[1])
    leaf = &(*leaf)->children[!(*leaf)->children[0]];
  struct member *moved = *leaf;
  *leaf = NULL;
  if (leaf != link) {
    *moved = **link;
    *link = moved;
  }
}

#endif
