/* The processor that a thread is on. */
#include <sys/processor.h>

#include "unix.h"

int uv_thread_getcpu(void) {
  return getcpuid();
}
