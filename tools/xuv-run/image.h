/* A file's contents, mapped for reading. The library in tools/embedded uses this too. */
#ifndef XUV_RUN_IMAGE_H
#define XUV_RUN_IMAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct image {
  char *bytes;
  size_t size;
};

/* False, with errno set, for a file that is empty or may not be read. */
bool image_map(struct image *image, const char *path);
void image_unmap(struct image *image);

/* NULL unless all `count` items are in the file, and aligned. */
const void *image_array(const struct image *image, uint64_t offset, uint64_t count, size_t size,
                        size_t alignment);
#define IMAGE_ARRAY(image, offset, count, type)                                                    \
  ((const type *)image_array(image, offset, count, sizeof(type), _Alignof(type)))

#endif
