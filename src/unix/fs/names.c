/* Making, changing and resolving the names in folders. */
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "fs/file.h"

int os_fs_unlink(const char *path) {
  RETURN_UNINTERRUPTED(unlink(path));
}

int os_fs_rename(const char *path, const char *new_path) {
  RETURN_UNINTERRUPTED(rename(path, new_path));
}

int os_fs_link(const char *path, const char *new_path) {
  RETURN_UNINTERRUPTED(link(path, new_path));
}

int os_fs_symlink(const char *target, const char *path, int flags) {
  (void)flags;
  RETURN_UNINTERRUPTED(symlink(target, path));
}

/* readlink() cuts a target short in silence, so only one that leaves room is known to be whole. */
int os_fs_readlink(const char *path, char **text) {
  for (size_t size = 256;; size *= 4) {
    char *target = memory_allocate(size);
    if (!target)
      return UV_ENOMEM;
    ssize_t length;
    SET_UNINTERRUPTED(length, readlink(path, target, size));
    if (length >= 0 && (size_t)length < size) {
      target[length] = '\0';
      *text = target;
      return 0;
    }
    memory_free(target);
    if (length < 0)
      return (int)length;
  }
}

int os_fs_realpath(const char *path, char **text) {
  char resolved[PATH_MAX];
  while (!realpath(path, resolved))
    if (errno != EINTR)
      return -errno;
  *text = memory_copy_string(resolved);
  return *text ? 0 : UV_ENOMEM;
}

int os_fs_mkdir(const char *path, int mode) {
  RETURN_UNINTERRUPTED(mkdir(path, (mode_t)mode));
}

int os_fs_rmdir(const char *path) {
  RETURN_UNINTERRUPTED(rmdir(path));
}

/* A failed attempt may have used up the marks, so they are put back for the next. */
static char *with_marks(char *pattern) {
  memset(pattern + strlen(pattern) - PATTERN_MARKS, 'X', PATTERN_MARKS);
  return pattern;
}

int os_fs_mkdtemp(char *pattern) {
  RETURN_UNINTERRUPTED(mkdtemp(with_marks(pattern)) ? 0 : -1);
}

int os_fs_mkstemp(char *pattern) {
  RETURN_UNINTERRUPTED(mkostemp(with_marks(pattern), O_CLOEXEC));
}
