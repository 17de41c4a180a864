/* An allocator that fails when the injector says so, and counts its blocks. */
#include "inject.h"

static atomic_int blocks;

static void *failing_realloc(void *block, size_t size) {
  if (allocation_fails())
    return NULL;
  blocks += block == NULL;
  return realloc(block, size);
}

static void *failing_malloc(size_t size) {
  return failing_realloc(NULL, size);
}

static void *failing_calloc(size_t count, size_t size) {
  void *block = failing_realloc(NULL, count * size);
  return block ? memset(block, 0, count * size) : NULL;
}

static void counted_free(void *block) {
  blocks -= block != NULL;
  free(block);
}

int blocks_in_use(void) {
  return blocks;
}

void install_allocator(void) {
  EXPECT_OK(uv_replace_allocator(failing_malloc, failing_realloc, failing_calloc, counted_free));
}
