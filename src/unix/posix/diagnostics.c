/* Function names and threads' stacks, for reports. */
#include <dlfcn.h>
#include <inttypes.h>

#include "seam/stack.h"
#include "seam/symbol.h"

/* On most systems the dynamic linker knows only the exported names. */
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

/* POSIX cannot tell whether a signal would cut a thread's wait short, so there is no stack. */
void stack_sample(const struct thread_probe *thread, uintptr_t outermost, struct stack *stack) {
  (void)thread, (void)outermost, (void)stack;
}
