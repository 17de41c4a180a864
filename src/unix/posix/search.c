/* Finding the program that a name stands for. */
#include "proc/launch.h"
#include "system/system_unix.h"

#include <errno.h>
#include <limits.h>

#define DEFAULT_PATH "/usr/bin:/bin"
#define SHELL "/bin/sh"

char **launch_environment(const struct launch *launch) {
  static char *no_variables[] = {NULL};
  if (launch->environment)
    return launch->environment;
  char **environment = launch->options->env ? launch->options->env : environment_entries();
  return environment ? environment : no_variables;
}

static const char *search_path(char **environment) {
  static const char prefix[] = "PATH=";
  for (; *environment; environment++)
    if (strncmp(*environment, prefix, sizeof prefix - 1) == 0)
      return *environment + sizeof prefix - 1;
  return DEFAULT_PATH;
}

/* An executable file in no format that the kernel knows is taken for a shell script. */
static int try_file(struct launch *launch, const char *path, launch_attempt attempt,
                    void *context) {
  int result = attempt(context, path, launch->options->args);
  if (result != -ENOEXEC)
    return result;
  launch->shell_arguments[0] = SHELL;
  launch->shell_arguments[1] = (char *)path;
  return attempt(context, SHELL, launch->shell_arguments);
}

/* An empty folder is the current one. */
static bool join(char path[PATH_MAX], const char *folder, size_t length, const char *name) {
  size_t name_size = strlen(name) + 1;
  if (length + 1 + name_size > PATH_MAX)
    return false;
  memcpy(path, folder, length);
  if (length > 0)
    path[length++] = '/';
  memcpy(path + length, name, name_size);
  return true;
}

static bool may_be_elsewhere(int error) {
  return error == UV_ENOENT || error == UV_EACCES || error == UV_ENOTDIR ||
         error == UV_ENAMETOOLONG || error == UV_ENODEV || error == UV_ETIMEDOUT ||
         error == -ESTALE;
}

int launch_search(struct launch *launch, launch_attempt attempt, void *context) {
  const char *name = launch->options->file;
  if (!*name)
    return UV_ENOENT;
  if (strchr(name, '/'))
    return try_file(launch, name, attempt, context);

  bool denied = false;
  for (const char *folder = search_path(launch_environment(launch));; folder++) {
    char path[PATH_MAX];
    size_t length = strcspn(folder, ":");
    int result = UV_ENAMETOOLONG;
    if (join(path, folder, length, name))
      result = try_file(launch, path, attempt, context);
    if (!may_be_elsewhere(result))
      return result;
    denied |= result == UV_EACCES;
    folder += length;
    if (!*folder)
      return denied ? UV_EACCES : result;
  }
}
