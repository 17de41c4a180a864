/* The program's file. The kernel does not keep its path, so it is found as the shell found it. */
#include "bsd/sysctl.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int read_first_argument(char **word) {
  /* Once there is a title, the kernel gives that instead. */
  if (title_area_is_claimed())
    return os_title_initial(word);

  char **arguments = (char **)memory_allocate(ARG_MAX);
  if (arguments == NULL)
    return UV_ENOMEM;
  int error =
      SYSCTL_READ((void *)arguments, ARG_MAX, CTL_KERN, KERN_PROC_ARGS, getpid(), KERN_PROC_ARGV);
  if (!error)
    error = arguments[0] != NULL ? reply_copy(arguments[0], word) : UV_ENOENT;
  memory_free((void *)arguments);
  return error;
}

static int search(const char *word, char resolved[PATH_MAX]) {
  if (strchr(word, '/') != NULL)
    return realpath(word, resolved) != NULL ? 0 : -errno;

  for (const char *folder = getenv("PATH"); folder != NULL;) {
    int length = (int)strcspn(folder, ":");
    char path[PATH_MAX];
    int size = snprintf(path, sizeof path, "%.*s%s%s", length, folder, length ? "/" : "", word);
    if (size < PATH_MAX && access(path, X_OK) == 0 && realpath(path, resolved) != NULL)
      return 0;
    folder = folder[length] == ':' ? folder + length + 1 : NULL;
  }
  return UV_ENOENT;
}

int os_program_path(char **path) {
  char *word, resolved[PATH_MAX];
  int error = read_first_argument(&word);
  if (error)
    return error;
  error = search(word, resolved);
  memory_free(word);
  return error ? error : reply_copy(resolved, path);
}
