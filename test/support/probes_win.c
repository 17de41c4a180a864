#include "probes.h"

#include "test.h"

bool has_account(void) {
  return true;
}

bool can_load_libraries(void) {
  return true;
}

/* It takes a privilege, or developer mode. */
bool can_make_symbolic_links(void) {
  if (CreateSymbolicLinkA("probe", "none", SYMBOLIC_LINK_FLAG_ALLOW_UNPRIVILEGED_CREATE))
    return DeleteFileA("probe");
  return GetLastError() != ERROR_PRIVILEGE_NOT_HELD;
}

bool can_balance_ports(void) {
  return false;
}

bool has_source_multicast(void) {
  return true;
}

int niceness(void) {
  return GetPriorityClass(GetCurrentProcess()) == IDLE_PRIORITY_CLASS ? 19 : 0;
}
