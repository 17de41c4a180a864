/* The process's settings, and its memory where only setrlimit() limits that. */
#include <stdlib.h>
#include <unistd.h>

#include "seam/os.h"
#include "system/system_unix.h"

/* A privileged program must ignore the library's own environment variables. */
const char *os_setting(const char *name) {
  return issetugid() ? NULL : getenv(name);
}

uint64_t uv_get_total_memory(void) {
  long pages = sysconf(_SC_PHYS_PAGES);
  return pages > 0 ? bytes_in_pages((uint64_t)pages) : 0;
}

uint64_t uv_get_constrained_memory(void) {
  return rlimit_memory();
}

uint64_t os_memory_headroom(void) {
  uint64_t own = rlimit_memory();
  return own != 0 ? own : UINT64_MAX;
}
