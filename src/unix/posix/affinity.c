/* For systems on which a thread has no set of processors. */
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
