/* Functions as a module and an offset, which is what a debugger takes. Symbols would need DbgHelp,
 * whose state belongs to the program. */
#include "win.h"

#include "base/memory.h"
#include "seam/symbol.h"

void symbol_name(any_function function, char *name, size_t size) {
  const DWORD flags =
      GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
  const char *address;
  memcpy(&address, &function, sizeof address);
  HMODULE module;
  WCHAR wide[MAX_PATH];
  char *path;
  if (!GetModuleHandleExA(flags, address, &module) ||
      !GetModuleFileNameW(module, wide, COUNT_OF(wide)) || wide_to_text(wide, -1, &path) != 0) {
    (void)snprintf(name, size, "%p", (const void *)address);
    return;
  }
  const char *separator = strrchr(path, '\\');
  (void)snprintf(name, size, "%s+0x%lx", separator ? separator + 1 : path,
                 (unsigned long)(address - (const char *)module));
  memory_free(path);
}
