/* The resources used by the process. NetBSD does not count them by thread. */
#include "system/system_unix.h"

#include "unix.h"

int usage_read(enum usage_scope scope, struct rusage *usage) {
  return scope == USAGE_OF_THREAD ? UV_ENOTSUP : status_of(getrusage(RUSAGE_SELF, usage));
}
