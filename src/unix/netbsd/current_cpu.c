/* The processor that a thread is on. */
#include <pthread.h>

#include "unix.h"

int uv_thread_getcpu(void) {
  return (int)pthread_curcpu_np();
}
