/* Shared libraries. */
#include "win.h"

#include "base/memory.h"

#include <stdio.h>
#include <wchar.h>

/* Stands in for a message that could not be made, so that a failure never reads as none. */
static char no_memory[] = "not enough memory to describe the error";

/* Allocates the system's message for `error`, in which %1 stands for `subject`. */
static char *describe(DWORD error, const WCHAR *subject) {
  /* No message of the loader has more inserts than this. */
  const DWORD_PTR inserts[] = {(DWORD_PTR)subject, (DWORD_PTR)L"", (DWORD_PTR)L"", (DWORD_PTR)L""};
  const DWORD flags =
      FORMAT_MESSAGE_ALLOCATE_BUFFER | FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_ARGUMENT_ARRAY;
  WCHAR *wide;
  if (FormatMessageW(flags, NULL, error, 0, (WCHAR *)&wide, 0, (va_list *)inserts) == 0) {
    char number[32];
    snprintf(number, sizeof number, "error %lu", error);
    return memory_copy_string(number);
  }
  char *text;
  wide_to_text(wide, -1, &text);
  LocalFree(wide);
  return text;
}

/* Replaces the library's message. */
static int record(uv_lib_t *lib, DWORD error, const WCHAR *subject) {
  if (lib->errmsg != no_memory)
    memory_free(lib->errmsg);
  lib->errmsg = NULL;
  if (error == ERROR_SUCCESS)
    return 0;
  char *message = describe(error, subject);
  lib->errmsg = message != NULL ? message : no_memory;
  return -1;
}

/* A bare name is searched for. With a path, the libraries that it needs are looked for beside it,
 * which Windows defines only for an absolute path with backslashes. */
static DWORD load(const WCHAR *name, HMODULE *module) {
  DWORD size = wcspbrk(name, L"/\\") ? GetFullPathNameW(name, 0, NULL, NULL) : 0;
  WCHAR *path = memory_allocate(size * sizeof(WCHAR));
  if (path == NULL)
    return ERROR_NOT_ENOUGH_MEMORY;
  DWORD length = size > 0 ? GetFullPathNameW(name, size, path, NULL) : 0;
  *module = length > 0 && length < size ? LoadLibraryExW(path, NULL, LOAD_WITH_ALTERED_SEARCH_PATH)
                                        : LoadLibraryW(name);
  DWORD error = *module != NULL ? ERROR_SUCCESS : GetLastError();
  memory_free(path);
  return error;
}

int uv_dlopen(const char *filename, uv_lib_t *lib) {
  *lib = (uv_lib_t){0};
  runtime_prepare();
  WCHAR *path;
  int error = filename != NULL ? wide_from_text(filename, &path) : UV_EINVAL;
  if (error)
    return record(lib, error == UV_ENOMEM ? ERROR_NOT_ENOUGH_MEMORY : ERROR_INVALID_NAME, L"");

  int result = record(lib, load(path, &lib->handle), path);
  memory_free(path);
  return result;
}

void uv_dlclose(uv_lib_t *lib) {
  record(lib, ERROR_SUCCESS, NULL);
  if (lib->handle != NULL)
    FreeLibrary(lib->handle);
  lib->handle = NULL;
}

int uv_dlsym(uv_lib_t *lib, const char *name, void **ptr) {
  FARPROC symbol = GetProcAddress(lib->handle, name);
  memcpy((void *)ptr, &symbol, sizeof *ptr);
  return record(lib, symbol != NULL ? ERROR_SUCCESS : GetLastError(), L"");
}

const char *uv_dlerror(const uv_lib_t *lib) {
  return lib->errmsg != NULL ? lib->errmsg : "no error";
}
