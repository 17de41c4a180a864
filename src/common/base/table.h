/* An intrusive hash table. It knows only hashes: the caller walks a bucket and compares keys. */
#ifndef XUV_BASE_TABLE_H
#define XUV_BASE_TABLE_H

#include "base/list.h"

struct table_entry {
  struct list link;
  size_t hash;
};

/* It must not move once initialised. */
struct table {
  struct list *buckets;
  size_t mask;
  size_t count;
  struct list *old_buckets; /* while it grows: those of before, a quarter as many */
  size_t unsplit;           /* how many of them, from the first, are still in use */
  struct list first_bucket;
};

void table_init(struct table *table);
void table_free(struct table *table);

/* Takes constant time, and cannot fail: without memory to grow, buckets get longer. */
void table_insert(struct table *table, struct table_entry *entry, size_t hash);
void table_remove(struct table *table, struct table_entry *entry);

/* Holds the entries with this hash, oldest first, among others. Valid until the next insertion. */
static inline struct list *table_bucket(const struct table *table, size_t hash) {
  size_t old = hash & table->mask >> 2;
  return old < table->unsplit ? &table->old_buckets[old] : &table->buckets[hash & table->mask];
}

#endif
