/* The processor that a thread is on. */
#include <pthread.h>

#include "unix.h"

int uv_thread_getcpu(void) {
  size_t cpu;
  return pthread_cpu_number_np(&cpu) == 0 ? (int)cpu : UV_ENOTSUP;
}
