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
#define FIND(name) find(library, #name, &functions.name)
  if (library && FIND(CFStringCreateWithFileSystemRepresentation) && FIND(CFArrayCreate) &&
      FIND(CFRelease) && FIND(kCFTypeArrayCallBacks) && FIND(FSEventStreamCreate) &&
      FIND(FSEventStreamSetDispatchQueue) && FIND(FSEventStreamStart) && FIND(FSEventStreamStop) &&
      FIND(FSEventStreamInvalidate) && FIND(FSEventStreamRelease))
    loaded_by = getpid();
#undef FIND
}

const struct fsevents *fsevents_load(void) {
  static uv_once_t once = UV_ONCE_INIT;
  uv_once(&once, load);
  return loaded_by == getpid() ? &functions : NULL;
}
