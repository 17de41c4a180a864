/* The replaceable allocator. */
#include "base/memory.h"

#include <errno.h>
#include <stdlib.h>

static struct {
  uv_malloc_func allocate;
  uv_realloc_func resize;
  uv_calloc_func allocate_zeroed;
  uv_free_func release;
} allocator = {malloc, realloc, calloc, free};

int uv_replace_allocator(uv_malloc_func malloc_func, uv_realloc_func realloc_func,
                         uv_calloc_func calloc_func, uv_free_func free_func) {
  if (!malloc_func || !realloc_func || !calloc_func || !free_func)
    return UV_EINVAL;
  allocator.allocate = malloc_func;
  allocator.resize = realloc_func;
  allocator.allocate_zeroed = calloc_func;
  allocator.release = free_func;
  return 0;
}

void *memory_allocate(size_t size) {
  return allocator.allocate(LARGER(size, 1));
}

void *memory_allocate_zeroed(size_t count, size_t size) {
  return allocator.allocate_zeroed(LARGER(count, 1), LARGER(size, 1));
}

void *memory_resize(void *block, size_t count, size_t size) {
  if (size > 0 && count > SIZE_MAX / size)
    return NULL;
  return allocator.resize(block, LARGER(count * size, 1));
}

char *memory_copy_text(const char *text, size_t length) {
  char *copy = memory_allocate(length + 1);
  if (copy) {
    memcpy(copy, text, length);
    copy[length] = '\0';
  }
  return copy;
}

char *memory_copy_string(const char *text) {
  return memory_copy_text(text, strlen(text));
}

void memory_free(void *block) {
  if (!block)
    return;
  int saved = errno;
  allocator.release(block);
  errno = saved;
}
