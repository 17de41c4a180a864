/* Shared libraries. */
#include <uv.h>

#include "base/memory.h"
#include "seam/os.h"

#include <dlfcn.h>

/* Stands in for a message that could not be copied, so that a failure never reads as none. */
static char no_memory[] = "not enough memory to describe the error";

/* Replaces the library's message; NULL is success. */
static int record(uv_lib_t *lib, const char *message) {
  if (lib->errmsg != no_memory)
    memory_free(lib->errmsg);
  lib->errmsg = NULL;
  if (message == NULL)
    return 0;
  char *copy = memory_copy_string(message);
  lib->errmsg = copy != NULL ? copy : no_memory;
  return -1;
}

int uv_dlopen(const char *filename, uv_lib_t *lib) {
  lib->errmsg = NULL;
  lib->handle = dlopen(filename, RTLD_LAZY);
  return lib->handle != NULL ? 0 : record(lib, dlerror());
}

void uv_dlclose(uv_lib_t *lib) {
  record(lib, NULL);
  if (lib->handle != NULL)
    dlclose(lib->handle);
  lib->handle = NULL;
}

int uv_dlsym(uv_lib_t *lib, const char *name, void **ptr) {
  /* A symbol's value may be NULL, so only a fresh message shows a failure. */
  dlerror();
  *ptr = dlsym(lib->handle, name);
  return *ptr != NULL ? 0 : record(lib, dlerror());
}

const char *uv_dlerror(const uv_lib_t *lib) {
  return lib->errmsg != NULL ? lib->errmsg : "no error";
}

bool os_hosts_python(void) {
  if (dlsym(RTLD_DEFAULT, "Py_IsInitialized"))
    return true;
  (void)dlerror();
  return false;
}
