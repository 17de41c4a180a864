/* For systems on which every thread may use every processor. */
#include <unistd.h>

#include "seam/system.h"
#include "seam/thread.h"

int uv_cpumask_size(void) {
  return UV_ENOTSUP;
}

int thread_set_affinity(uv_thread_t thread, const char *mask) {
  (void)thread;
  (void)mask;
  return UV_ENOTSUP;
}

int thread_get_affinity(uv_thread_t thread, char *mask) { /* NOLINT(*-non-const-parameter) */
  (void)thread;
  (void)mask;
  return UV_ENOTSUP;
}

long os_usable_cpus(void) {
  return sysconf(_SC_NPROCESSORS_ONLN);
}
