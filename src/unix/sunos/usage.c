/* The resources used by the process, or by the calling thread. */
#include "system/system_unix.h"

#include "unix.h"

int usage_read(enum usage_scope scope, struct rusage *usage) {
  int error = status_of(getrusage(scope == USAGE_OF_THREAD ? RUSAGE_LWP : RUSAGE_SELF, usage));
  usage->ru_maxrss = (long)(bytes_in_pages((uint64_t)usage->ru_maxrss) / 1024);
  return error;
}
