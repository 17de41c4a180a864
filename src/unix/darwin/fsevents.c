/* Loads FSEvents. */
#include "darwin/fsevents.h"

#include <dlfcn.h>
#include <unistd.h>

static struct fsevents functions;
static pid_t loaded_by;

static bool find(void *library, const char *name, void *slot) {
  void *symbol = dlsym(library, name);
  memcpy(slot, &symbol, sizeof symbol);
  return symbol;
}

/* dlsym() also searches what CoreServices depends on, which includes CoreFoundation. */
static void load(void) {
  void *library = dlopen("/System/Library/Frameworks/CoreServices.framework/CoreServices",
                         RTLD_LAZY | RTLD_LOCAL);
  bool found = library != NULL;
#define FIND(name) found = found && find(library, #name, (void *)&functions.name);
  FSEVENTS_SYMBOLS(FIND)
#undef FIND
  if (found)
    loaded_by = getpid();
}

const struct fsevents *fsevents_load(void) {
  static uv_once_t once = UV_ONCE_INIT;
  uv_once(&once, load);
  return loaded_by == getpid() ? &functions : NULL;
}
