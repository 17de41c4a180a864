/* Finds the drop-in library and tells the dynamic loader about it. */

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

/* The full path of `own_folder`/`relative` if it holds the drop-in, else NULL. */
static char *folder_with_dropin(const char *own_folder, const char *relative) {
  char *library = text_format("%s/%s/" DROPIN_NAME, own_folder, relative);
  char *folder = access(library, R_OK) == 0 ? realpath(dirname(library), NULL) : NULL;
  free(library);
  return folder;
}

/* It is found from this program's own place, so an installed tree can be moved. */
static char *find_dropin_folder(void) {
  char own_path[PATH_MAX];
  size_t size = sizeof own_path;
  int error = uv_exepath(own_path, &size);
  if (error != 0)
    fail(EXIT_OWN_FAILURE, "cannot find where xuv-run is: %s", uv_strerror(error));

  const char *own_folder = dirname(own_path);
  char *folder = folder_with_dropin(own_folder, "dropin"); /* Before installing. */
  if (folder == NULL)
    folder = folder_with_dropin(own_folder, DROPIN_INSTALLED);
  if (folder == NULL)
    fail(EXIT_OWN_FAILURE, "%s/" DROPIN_INSTALLED "/" DROPIN_NAME " is missing", own_folder);
  return folder;
}

#ifdef __APPLE__

/* dyld tries this folder first for every library, whatever path the program recorded. */
static void preload_from(const char *folder) {
  prepend("DYLD_LIBRARY_PATH", folder);
}

#else

/* A search path would not do, since a program's RPATH comes before it. */
static void preload_from(const char *folder) {
  if (strchr(folder, ' ') != NULL) {
    /* LD_PRELOAD is split at spaces and the search path is not. No RPATH has the alias. */
    prepend("LD_LIBRARY_PATH", folder);
    prepend("LD_PRELOAD", DROPIN_ALIAS);
    return;
  }
  char *library = text_format("%s/" DROPIN_NAME, folder);
  prepend("LD_PRELOAD", library);
  free(library);
}

#endif

void environment_preload_xuv(void) {
  char *folder = find_dropin_folder();
  if (strpbrk(folder, ":;$") != NULL)
    fail(EXIT_OWN_FAILURE, "the loader cannot use %s: move xuv to a path with no ':', ';' or '$'",
         folder);
  preload_from(folder);
  free(folder);
}
