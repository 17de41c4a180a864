/* Maps files, and keeps reads within them. */

#include "image.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool image_map(struct image *image, const char *path) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return false;
  struct stat status;
  bool fits = fstat(file, &status) == 0 && (uintmax_t)status.st_size <= SIZE_MAX;
  image->size = fits ? (size_t)status.st_size : 0;
  image->bytes = mmap(NULL, image->size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  return image->bytes != MAP_FAILED;
}

void image_unmap(struct image *image) {
  munmap(image->bytes, image->size);
}

const void *image_array(const struct image *image, uint64_t offset, uint64_t count, size_t size,
                        size_t alignment) {
  if (offset > image->size || offset % alignment != 0 || count > (image->size - offset) / size)
    return NULL;
  return image->bytes + offset;
}
