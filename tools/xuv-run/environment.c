/* Finds the libraries to preload and tells the dynamic loader about them. */

#include "xuv-run.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

void environment_set(const char *name, const char *value) {
  if (setenv(name, value, 1) != 0)
    fail(EXIT_OWN_FAILURE, "cannot set %s: %s", name, strerror(errno));
}

static void prepend(const char *name, const char *entry) {
  const char *old = getenv(name);
  char *list = old != NULL && *old != '\0' ? text_format("%s:%s", entry, old) : NULL;
  environment_set(name, list != NULL ? list : entry);
  free(list);
}

/* The full path of `own_folder`/`relative`/`name`'s folder if that file exists, else NULL. */
static char *folder_with(const char *own_folder, const char *relative, const char *name) {
  char *library = text_format("%s/%s/%s", own_folder, relative, name);
  char *folder = access(library, R_OK) == 0 ? realpath(dirname(library), NULL) : NULL;
  free(library);
  return folder;
}

/* It is found from this program's own place, so an installed tree can be moved. */
static char *find_folder(const char *name) {
  char own_path[PATH_MAX];
  size_t size = sizeof own_path;
  int error = uv_exepath(own_path, &size);
  if (error != 0)
    fail(EXIT_OWN_FAILURE, "cannot find where xuv-run is: %s", uv_strerror(error));

  const char *own_folder = dirname(own_path);
  char *folder = folder_with(own_folder, "dropin", name); /* Before installing. */
  if (folder == NULL)
    folder = folder_with(own_folder, DROPIN_INSTALLED, name);
  if (folder == NULL)
    fail(EXIT_OWN_FAILURE, "%s/" DROPIN_INSTALLED "/%s is missing", own_folder, name);
  return folder;
}

#ifdef __APPLE__

/* dyld tries this folder first for every library, whatever path the program recorded. */
static void preload_from(const char *folder, const char *file, const char *alias) {
  (void)file, (void)alias;
  prepend("DYLD_LIBRARY_PATH", folder);
}

#else

/* A search path would not do, since a program's RPATH comes before it. */
static void preload_from(const char *folder, const char *file, const char *alias) {
  if (strchr(folder, ' ') != NULL) {
    /* LD_PRELOAD is split at spaces and the search path is not. No RPATH has the alias. */
    prepend("LD_LIBRARY_PATH", folder);
    prepend("LD_PRELOAD", alias);
    return;
  }
  char *library = text_format("%s/%s", folder, file);
  prepend("LD_PRELOAD", library);
  free(library);
}

#endif

void environment_preload(const char *name, const char *alias) {
  char *folder = find_folder(name);
  if (strpbrk(folder, ":;$") != NULL)
    fail(EXIT_OWN_FAILURE, "the loader cannot use %s: move xuv to a path with no ':', ';' or '$'",
         folder);
  const char *slash = strrchr(name, '/');
  preload_from(folder, slash != NULL ? slash + 1 : name, alias);
  free(folder);
}
