/* All of the library's memory comes from here, so that uv_replace_allocator() sees it. */
#ifndef XUV_BASE_MEMORY_H
#define XUV_BASE_MEMORY_H

#include "base/base.h"

/* These return NULL when memory has run out, and only then: a size of 0 gives a block. */
void *memory_allocate(size_t size);
void *memory_allocate_zeroed(size_t count, size_t size);

/* Gives `block`, which may be NULL, room for `count` items. On failure `block` is untouched. */
void *memory_resize(void *block, size_t count, size_t size);

/* A copy of `text`, or of its first `length` bytes, with a terminator. */
char *memory_copy_string(const char *text);
char *memory_copy_text(const char *text, size_t length);

/* Accepts NULL, and keeps errno. */
void memory_free(void *block);

#endif
