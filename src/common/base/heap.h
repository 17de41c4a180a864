/* A 4-ary min-heap in one array. Keys are inline, so that sifting reads nothing else. */
#ifndef XUV_BASE_HEAP_H
#define XUV_BASE_HEAP_H

#include "base/base.h"

struct heap_entry {
  uint64_t key;
  uint64_t order;  /* breaks ties */
  uint32_t *index; /* in the entry's owner; the heap keeps it up to date */
};

/* All zero is empty. The least entry is entries[0]. */
struct heap {
  struct heap_entry *entries;
  uint32_t count;
  uint32_t capacity;
};

static inline bool heap_precedes(const struct heap_entry *a, const struct heap_entry *b) {
  return (a->key < b->key) | ((a->key == b->key) & (a->order < b->order));
}

/* False if there is no memory for it. */
bool heap_insert(struct heap *heap, struct heap_entry entry);
void heap_replace(struct heap *heap, uint32_t index, struct heap_entry entry);
void heap_remove(struct heap *heap, uint32_t index);

/* Starts to load what heap_replace() needs first to move an entry up. */
void heap_prefetch(const struct heap *heap, uint32_t index);

void heap_free(struct heap *heap);

#endif
