/* A hash table with chained buckets, at most one entry to each on average. It grows fourfold, and
 * moves one bucket's entries with each insertion, so that none of those takes long. */
#include "base/table.h"

#include "base/memory.h"

void table_init(struct table *table) {
  *table = (struct table){.buckets = &table->first_bucket};
  list_init(&table->first_bucket);
}

static void free_buckets(const struct table *table, struct list *buckets) {
  if (buckets && buckets != &table->first_bucket)
    memory_free(buckets);
}

void table_free(struct table *table) {
  free_buckets(table, table->buckets);
  free_buckets(table, table->old_buckets);
}

static void begin_growing(struct table *table) {
  struct list *buckets = memory_resize(NULL, table->mask + 1, 4 * sizeof *buckets);
  if (!buckets)
    return;
  table->old_buckets = table->buckets;
  table->unsplit = table->mask + 1;
  table->buckets = buckets;
  table->mask = table->mask << 2 | 3;
}

static void split_bucket(struct table *table) {
  size_t old = --table->unsplit;
  for (size_t i = old; i <= table->mask; i += (table->mask >> 2) + 1)
    list_init(&table->buckets[i]);
  for (struct list *link; (link = list_take(&table->old_buckets[old]));)
    list_append(table_bucket(table, CONTAINER_OF(link, struct table_entry, link)->hash), link);
  if (old == 0) {
    free_buckets(table, table->old_buckets);
    table->old_buckets = NULL;
  }
}

void table_insert(struct table *table, struct table_entry *entry, size_t hash) {
  if (table->count++ > table->mask && table->unsplit == 0)
    begin_growing(table);
  if (table->unsplit > 0)
    split_bucket(table);
  entry->hash = hash;
  list_append(table_bucket(table, hash), &entry->link);
}

void table_remove(struct table *table, struct table_entry *entry) {
  list_remove(&entry->link);
  table->count--;
}
