/* OpenBSD does not tell a thread which processor it is on. */
#include "unix.h"

int uv_thread_getcpu(void) {
  return UV_ENOTSUP;
}
