/* A hash table with chained buckets, at most one entry to each on average. */
#include "base/table.h"

#include "base/memory.h"

void table_init(struct table *table) {
  *table = (struct table){.buckets = &table->first_bucket};
  list_init(&table->first_bucket);
}

void table_free(struct table *table) {
  if (table->buckets != &table->first_bucket)
    memory_free(table->buckets);
}

static void grow(struct table *table) {
  size_t size = (table->mask + 1) * 4;
  struct list *buckets = memory_resize(NULL, size, sizeof *buckets);
  if (!buckets)
    return;
  for (size_t i = 0; i < size; i++)
    list_init(&buckets[i]);
  for (size_t i = 0; i <= table->mask; i++)
    for (struct list *link; (link = list_take(&table->buckets[i]));)
      list_append(&buckets[CONTAINER_OF(link, struct table_entry, link)->hash & (size - 1)], link);
  table_free(table);
  table->buckets = buckets;
  table->mask = size - 1;
}

void table_insert(struct table *table, struct table_entry *entry, size_t hash) {
  if (table->count++ > table->mask)
    grow(table);
  entry->hash = hash;
  list_append(table_bucket(table, hash), &entry->link);
}

void table_remove(struct table *table, struct table_entry *entry) {
  list_remove(&entry->link);
  table->count--;
}
