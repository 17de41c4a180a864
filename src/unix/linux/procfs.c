/* Reading the kernel's text files, whose size is not known beforehand. */
#include "procfs.h"

#include "base/memory.h"
#include "unix.h"

#include <fcntl.h>

static int open_to_read(const char *path) {
  RETURN_UNINTERRUPTED(open(path, O_RDONLY | O_CLOEXEC));
}

/* Reads on from `*length` to the end of the file, and terminates the text. UV_ENOBUFS when full. */
static int fill(int fd, char *text, size_t size, size_t *length) {
  while (*length < size) {
    ssize_t count = read(fd, text + *length, size - *length);
    if (count == 0) {
      text[*length] = '\0';
      return 0;
    }
    if (count > 0)
      *length += (size_t)count;
    else if (errno != EINTR)
      return -errno;
  }
  return UV_ENOBUFS;
}

int procfs_read_short(const char *path, char *text, size_t size) {
  int fd = open_to_read(path);
  if (fd < 0)
    return fd;
  size_t length = 0;
  int error = fill(fd, text, size, &length);
  descriptor_close(fd);
  return error;
}

int procfs_read(const char *path, char **text) {
  *text = NULL;
  int fd = open_to_read(path);
  if (fd < 0)
    return fd;

  int error = UV_ENOBUFS;
  for (size_t size = 4096, length = 0; error == UV_ENOBUFS; size *= 2) {
    char *larger = memory_resize(*text, size, 1);
    if (larger != NULL)
      *text = larger;
    error = larger != NULL ? fill(fd, larger, size, &length) : UV_ENOMEM;
  }
  descriptor_close(fd);
  if (error) {
    memory_free(*text);
    *text = NULL;
  }
  return error;
}
