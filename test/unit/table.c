/* The hash table, which grows a bucket at a time. */
#include "base/table.h"

#include "test.h"

enum {
  ENTRIES = 1500
};

static struct table_entry entries[ENTRIES];

/* The entries come in pairs with one hash. */
static size_t hash_of(size_t index) {
  return index / 2 * 2654435761U;
}

static const struct table_entry *oldest_with(const struct table *table, size_t hash) {
  LIST_EACH(link, table_bucket(table, hash)) {
    const struct table_entry *entry = CONTAINER_OF(link, struct table_entry, link);
    if (entry->hash == hash)
      return entry;
  }
  return NULL;
}

TEST_BARE(entries_are_found_oldest_first_at_every_stage_of_growth) {
  struct table table;
  table_init(&table);
  for (size_t last = 0; last < ENTRIES; last++) {
    table_insert(&table, &entries[last], hash_of(last));
    for (size_t i = 0; i <= last; i += 2)
      EXPECT(oldest_with(&table, hash_of(i)) == &entries[i]);
  }
  EXPECT_GE(table.mask, ENTRIES);
  for (size_t i = 0; i < ENTRIES; i++) {
    table_remove(&table, &entries[i]);
    EXPECT(oldest_with(&table, hash_of(i)) == (i % 2 ? NULL : &entries[i + 1]));
  }
  table_free(&table);
}
