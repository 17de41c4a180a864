/* Random bytes from getrandom(), or from /dev/urandom in a sandbox that refuses it. */
#include <fcntl.h>
#include <sys/random.h>

#include "seam/resolver.h"
#include "unix.h"

/* Reads from `device`, or from the system call if that is -1. */
static int fill(int device, char *buffer, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t count = device < 0 ? getrandom(buffer + done, size - done, 0)
                               : read(device, buffer + done, size - done);
    if (count > 0)
      done += (size_t)count;
    else if (!interrupted(count))
      return count < 0 ? -errno : UV_EIO;
  }
  return 0;
}

int os_random(void *buffer, size_t size) {
  if (!buffer && size > 0)
    return UV_EFAULT;
  int error = fill(-1, buffer, size);
  if (error != UV_ENOSYS && error != UV_EPERM)
    return error;
  int device;
  SET_UNINTERRUPTED(device, open("/dev/urandom", O_RDONLY | O_CLOEXEC));
  if (device < 0)
    return device;
  error = fill(device, buffer, size);
  descriptor_close(device);
  return error;
}
