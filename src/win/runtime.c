/* What the library asks of the process and of its C runtime: that neither opens a dialog or ends
 * the program over an error, and that the library's code stays loaded. */
#include "win.h"

#include "base/variant.h"

#include <crtdbg.h>
#include <io.h>
#include <stdlib.h>

#if defined(_UCRT) || defined(_MSC_VER)

#  ifdef __MINGW32__ /* Its older headers lack this. */
_CRTIMP _invalid_parameter_handler
_set_thread_local_invalid_parameter_handler(_invalid_parameter_handler handler);
#  endif

static void ignore_bad_argument(const wchar_t *expression, const wchar_t *function,
                                const wchar_t *file, unsigned line, uintptr_t reserved) {
  (void)expression, (void)function, (void)file, (void)line, (void)reserved;
}

/* The debug runtime asserts before it calls the handler, and its mode is the whole process's. */
static intptr_t handle_without_assertion(int fd) {
#  ifdef _DEBUG
  static SRWLOCK lock = SRWLOCK_INIT;
  AcquireSRWLockExclusive(&lock);
  int mode = _CrtSetReportMode(_CRT_ASSERT, 0);
  intptr_t handle = _get_osfhandle(fd);
  _CrtSetReportMode(_CRT_ASSERT, mode);
  ReleaseSRWLockExclusive(&lock);
  return handle;
#  else
  return _get_osfhandle(fd);
#  endif
}

/* Unless told otherwise, the Universal C Runtime ends a process that passes it a bad descriptor. */
static intptr_t handle_of(int fd) {
  _invalid_parameter_handler usual =
      _set_thread_local_invalid_parameter_handler(ignore_bad_argument);
  intptr_t handle = handle_without_assertion(fd);
  _set_thread_local_invalid_parameter_handler(usual);
  return handle;
}

/* Programs written for libuv make such calls themselves, and count on getting an error. */
static void ignore_bad_arguments_everywhere(void) {
  if (!_get_invalid_parameter_handler())
    _set_invalid_parameter_handler(ignore_bad_argument);
}

#else
#  define handle_of _get_osfhandle
#  define ignore_bad_arguments_everywhere() ((void)0)
#endif

static uv_once_t prepared = UV_ONCE_INIT;

static void prepare(void) {
  /* Or a drive with no medium, or a damaged DLL, stops the calling thread in a message box. */
  SetErrorMode(GetErrorMode() | SEM_FAILCRITICALERRORS);
  if (library_is_dropin())
    ignore_bad_arguments_everywhere();

  /* Threads, the console's handler and fiber-local callbacks all outlast FreeLibrary(). */
  HMODULE module;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     (const WCHAR *)&prepared, &module);
}

void runtime_prepare(void) {
  uv_once(&prepared, prepare);
}

uv_os_fd_t uv_get_osfhandle(int fd) {
  return fd < 0 ? INVALID_HANDLE_VALUE : (HANDLE)handle_of(fd);
}

int uv_open_osfhandle(uv_os_fd_t os_fd) {
  return _open_osfhandle((intptr_t)os_fd, 0);
}
