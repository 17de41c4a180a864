/* The choice of manner, and the paths of descriptors. */
#include "manner.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_freebsd;

/* Before main(), since tests change the environment. */
__attribute__((constructor(101))) static void choose_manner(void) {
  const char *name = getenv("TEST_MANNER");
  is_freebsd = name && strcmp(name, "freebsd") == 0;
}

bool manner_is_macos(void) {
  return !is_freebsd;
}

static bool read_path(int fd, char path[PATH_MAX]) {
  char link[32];
  (void)snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
  ssize_t length = readlink(link, path, PATH_MAX - 1);
  path[length < 0 ? 0 : length] = '\0';
  return path[0] == '/';
}

bool has_vnode(int fd) {
  char path[PATH_MAX];
  return read_path(fd, path);
}

/* FreeBSD lacks the command. To the library that is the same as a file without a path. */
int emulated_get_path(int fd, ...) {
  va_list arguments;
  va_start(arguments, fd);
  char *path = va_arg(arguments, char *);
  va_end(arguments);
  kernel_lock();
  return kernel_leave(0, manner_is_macos() && read_path(fd, path) ? 0 : EBADF);
}
