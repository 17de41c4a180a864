/* The resources used by the process, or by the calling thread. */
#include "system/system_unix.h"

#include <errno.h>

int usage_read(enum usage_scope scope, struct rusage *usage) {
  return getrusage(scope == USAGE_OF_THREAD ? RUSAGE_THREAD : RUSAGE_SELF, usage) == 0 ? 0 : -errno;
}
