/* The 4-ary heap. Sifting moves a hole, and writes the moved entry once. */
#include "base/heap.h"

#include "base/memory.h"

enum {
  ARITY = 4,
  FIRST_CAPACITY = 16,
  MOST_ENTRIES = 1 << 29
};

static void place(struct heap *heap, uint32_t index, struct heap_entry entry) {
  heap->entries[index] = entry;
  *entry.index = index;
}

static void sift_up(struct heap *heap, uint32_t hole, struct heap_entry entry) {
  while (hole > 0) {
    uint32_t parent = (hole - 1) / ARITY;
    if (!heap_precedes(&entry, &heap->entries[parent]))
      break;
    place(heap, hole, heap->entries[parent]);
    hole = parent;
  }
  place(heap, hole, entry);
}

static void sift_down(struct heap *heap, uint32_t hole, struct heap_entry entry) {
  const struct heap_entry *entries = heap->entries;
  for (uint32_t first = hole * ARITY + 1; first < heap->count; first = hole * ARITY + 1) {
    uint32_t end = SMALLER(first + ARITY, heap->count);
    uint32_t least = first;
    for (uint32_t child = first + 1; child < end; child++)
      least = heap_precedes(&entries[child], &entries[least]) ? child : least;
    if (!heap_precedes(&entries[least], &entry))
      break;
    place(heap, hole, entries[least]);
    hole = least;
  }
  place(heap, hole, entry);
}

static bool grow(struct heap *heap) {
  if (heap->capacity >= MOST_ENTRIES)
    return false;
  uint32_t capacity = LARGER(heap->capacity * 2, FIRST_CAPACITY);
  struct heap_entry *entries = memory_resize(heap->entries, capacity, sizeof *entries);
  if (!entries)
    return false;
  heap->entries = entries;
  heap->capacity = capacity;
  return true;
}

bool heap_insert(struct heap *heap, struct heap_entry entry) {
  if (heap->count == heap->capacity && !grow(heap))
    return false;
  sift_up(heap, heap->count++, entry);
  return true;
}

void heap_replace(struct heap *heap, uint32_t index, struct heap_entry entry) {
  if (heap_precedes(&entry, &heap->entries[index]))
    sift_up(heap, index, entry);
  else
    sift_down(heap, index, entry);
}

void heap_prefetch(const struct heap *heap, uint32_t index) {
  PREFETCH(&heap->entries[index]);
  PREFETCH(&heap->entries[index / ARITY]);
}

void heap_remove(struct heap *heap, uint32_t index) {
  if (index != --heap->count)
    heap_replace(heap, index, heap->entries[heap->count]);
}

void heap_free(struct heap *heap) {
  memory_free(heap->entries);
}
