/* Random bytes from the C library's generator, which the kernel seeds and which cannot fail. */
#include <stdlib.h>

#include "seam/resolver.h"

int os_random(void *buffer, size_t size) {
  if (!buffer && size > 0)
    return UV_EFAULT;
  arc4random_buf(buffer, size);
  return 0;
}
