/* Function names from the dynamic linker, which on most systems knows only the exported ones. */
#include <dlfcn.h>
#include <inttypes.h>

#include "seam/symbol.h"

void symbol_name(any_function function, char *name, size_t size) {
  void *address;
  memcpy(&address, &function, sizeof address);
  Dl_info info;
  if (!dladdr(address, &info) || !info.dli_fname) {
    (void)snprintf(name, size, "%p", address);
  } else if (info.dli_sname && info.dli_saddr == address) {
    (void)snprintf(name, size, "%s", info.dli_sname);
  } else {
    const char *slash = strrchr(info.dli_fname, '/');
    (void)snprintf(name, size, "%s+0x%" PRIxPTR, slash ? slash + 1 : info.dli_fname,
                   (uintptr_t)address - (uintptr_t)info.dli_fbase);
  }
}
