/* A thread's name and processor. */
#include "thread_unix.h"

#include <pthread_np.h>

/* OpenBSD cuts the name itself, and reports no errors. */
int thread_set_name(const char *name) {
  pthread_set_name_np(pthread_self(), name);
  return 0;
}

int thread_get_name(uv_thread_t thread, char *name, size_t size) {
  pthread_get_name_np(thread, name, size);
  return 0;
}

/* It does not tell a thread which processor it is on. */
int uv_thread_getcpu(void) {
  return UV_ENOTSUP;
}
