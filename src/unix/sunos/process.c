/* The process's title and use of resources, and the processor that it is on. */
#include "system/system_unix.h"
#include "unix.h"

#include <sys/processor.h>

int os_title_set(const char *title) {
  return title_area_write(title);
}

int usage_read(enum usage_scope scope, struct rusage *usage) {
  int error = status_of(getrusage(scope == USAGE_OF_THREAD ? RUSAGE_LWP : RUSAGE_SELF, usage));
  usage->ru_maxrss = (long)(bytes_in_pages((uint64_t)usage->ru_maxrss) / 1024);
  return error;
}

int uv_thread_getcpu(void) {
  return getcpuid();
}
