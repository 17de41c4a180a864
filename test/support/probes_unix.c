#include "probes.h"

#include <dlfcn.h>
#include <pwd.h>
#include <sys/resource.h>
#include <unistd.h>

bool has_account(void) {
  return getpwuid(geteuid());
}

/* A static musl refuses even this. */
bool can_load_libraries(void) {
  return dlopen(0, RTLD_LAZY);
}

bool can_make_symbolic_links(void) {
  return true;
}

int niceness(void) {
  return getpriority(PRIO_PROCESS, 0);
}
