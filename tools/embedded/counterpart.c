/* Picks the build of xuv for the embedded libuv, and compares the sizes of their structs. */
#include "embedded.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

enum {
  MAJOR_OF_JULIA = 2
};

/* ISO C has no cast between the two kinds of pointer. */
union code {
  void *address;
  unsigned (*version)(void);
  size_t (*size)(void);
  size_t (*size_of)(int type);
};

/* The builds lie beside this library's folder. Local, so that none is found by name. */
static void *open_build(const char *name, const char *advice) {
  static const char here = 0;
  Dl_info own;
  const char *slash = dladdr(&here, &own) != 0 ? strrchr(own.dli_fname, '/') : NULL;
  char path[PATH_MAX];
  if (slash == NULL || snprintf(path, sizeof path, "%.*s/../%s", (int)(slash - own.dli_fname),
                                own.dli_fname, name) >= PATH_MAX)
    refuse("cannot find %s", name);
  if (access(path, F_OK) != 0)
    refuse("%s is missing%s", path, advice);
  void *xuv = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (xuv == NULL)
    refuse("%s", dlerror());
  return xuv;
}

struct pair {
  union code theirs, ours;
};

static struct pair find_pair(const struct entries *entries, void *xuv, const char *name) {
  struct pair pair = {{entries_find(entries, name)}, {dlsym(xuv, name)}};
  if (pair.theirs.address == NULL || pair.ours.address == NULL)
    refuse("it lacks %s(), so its structs cannot be compared with xuv's", name);
  return pair;
}

/* An older libuv has no size for a type that it lacks. */
static void compare(const char *name, size_t theirs, size_t ours) {
  if (theirs != ours && theirs != (size_t)-1)
    refuse("its layouts differ: uv_%s_t has %zu bytes, and %zu in xuv", name, theirs, ours);
}

static void compare_layouts(const struct entries *entries, void *xuv) {
  struct pair pair = find_pair(entries, xuv, "uv_loop_size");
  compare("loop", pair.theirs.size(), pair.ours.size());
#define COMPARE(type, name)                                                                        \
  compare(#name, pair.theirs.size_of(UV_##type), pair.ours.size_of(UV_##type));
  pair = find_pair(entries, xuv, "uv_handle_size");
  UV_HANDLE_TYPE_MAP(COMPARE)
  pair = find_pair(entries, xuv, "uv_req_size");
  UV_REQ_TYPE_MAP(COMPARE)
}

void *counterpart_open(const struct entries *entries) {
  /* A linker leaves this function out of a program that does not call it. */
  union code version = {entries_find(entries, "uv_version")};
  unsigned major = version.address != NULL ? version.version() >> 16 : UV_VERSION_MAJOR;
  if (major != UV_VERSION_MAJOR && major != MAJOR_OF_JULIA)
    refuse("its libuv is of version %u, whose layouts are not known", major);
  void *xuv = major == MAJOR_OF_JULIA
                  ? open_build(JULIA_NAME, "; for Julia, build xuv with -DXUV_JULIA=ON")
                  : open_build(DROPIN_NAME, "");
  compare_layouts(entries, xuv);
  return xuv;
}
