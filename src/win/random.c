/* The system's random bytes. */
#include "win.h"

#include "seam/resolver.h"

int os_random(void *buffer, size_t size) {
  if (size == 0)
    return 0;
  if (!buffer)
    return UV_EFAULT;
  return SystemFunction036(buffer, (ULONG)size) ? 0 : UV_EIO;
}
