#include "probes.h"

#include "systems.h"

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

bool can_balance_ports(void) {
#if defined(__linux__) || defined(__FreeBSD__)
  return !on_macos();
#else
  return false;
#endif
}

bool has_source_multicast(void) {
#if defined(__NetBSD__) || defined(__OpenBSD__)
  return false;
#else
  return true;
#endif
}

int niceness(void) {
  return getpriority(PRIO_PROCESS, 0);
}
