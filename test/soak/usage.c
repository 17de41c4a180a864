/* Counts descriptors, the library's allocations and resident memory. */
#include <dirent.h>

#include "soak.h"

static atomic_long blocks;

static void *counted(void *block) {
  blocks += block != NULL;
  return block;
}

static void *counting_malloc(size_t size) {
  return counted(malloc(size));
}

static void *counting_calloc(size_t count, size_t size) {
  return counted(calloc(count, size));
}

static void *counting_realloc(void *block, size_t size) {
  return block ? realloc(block, size) : counting_malloc(size);
}

static void counting_free(void *block) {
  blocks -= block != NULL;
  free(block);
}

void usage_begin(void) {
  REQUIRE_OK(
      uv_replace_allocator(counting_malloc, counting_realloc, counting_calloc, counting_free));
}

struct usage usage_now(void) {
  size_t resident;
  REQUIRE_OK(uv_resident_set_memory(&resident));
  struct usage usage = {-1, blocks, (long)(resident / 1024)}; /* the listing is one descriptor */
  DIR *listing = opendir("/proc/self/fd");
  REQUIRE(listing);
  for (const struct dirent *entry; (entry = readdir(listing));)
    usage.descriptors += entry->d_name[0] != '.';
  closedir(listing);
  return usage;
}
