/* An intrusive, circular, doubly linked list. A head and a node are the same type, and a node
 * that is in no list points to itself. */
#ifndef XUV_BASE_LIST_H
#define XUV_BASE_LIST_H

#include "base/base.h"

struct list {
  struct list *next;
  struct list *previous;
};

/* The body must leave `node` in the list. */
#define LIST_EACH(node, head)                                                                      \
  for (struct list * (node) = (head)->next; (node) != (head); (node) = (node)->next)

static inline void list_init(struct list *list) {
  list->next = list;
  list->previous = list;
}

/* Of a head: it has no nodes. Of a node: it is in no list. */
static inline bool list_is_empty(const struct list *list) {
  return list->next == list;
}

static inline void list_prepend(struct list *head, struct list *node) {
  node->next = head->next;
  node->previous = head;
  head->next->previous = node;
  head->next = node;
}

static inline void list_append(struct list *head, struct list *node) {
  list_prepend(head->previous, node);
}

/* Harmless on a node that is in no list. */
static inline void list_remove(struct list *node) {
  node->previous->next = node->next;
  node->next->previous = node->previous;
  list_init(node);
}

/* Removes and returns the first node, or NULL. */
static inline struct list *list_take(struct list *head) {
  struct list *node = head->next;
  if (node == head)
    return NULL;
  head->next = node->next;
  node->next->previous = head;
  list_init(node);
  return node;
}

/* Makes `to` the head of all that `from` held. Taking from such a batch is how a list is walked
 * while callbacks add to it and remove from it. */
static inline void list_move(struct list *from, struct list *to) {
  list_prepend(from, to);
  list_remove(from);
}

/* Moves all that `from` held to the end of `to`. */
static inline void list_append_all(struct list *to, struct list *from) {
  struct list *last = to->previous;
  last->next = from;
  to->previous = from->previous;
  from->previous->next = to;
  from->previous = last;
  list_remove(from);
}

#endif
