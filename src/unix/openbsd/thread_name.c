/* Naming a thread. OpenBSD cuts the name itself, and reports no errors. */
#include "thread_unix.h"

#include <pthread_np.h>

int thread_set_name(const char *name) {
  pthread_set_name_np(pthread_self(), name);
  return 0;
}

int thread_get_name(uv_thread_t thread, char *name, size_t size) {
  pthread_get_name_np(thread, name, size);
  return 0;
}
