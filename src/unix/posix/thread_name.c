/* Naming a thread. Linux's limit is the smallest among the systems that have this call. */
#include "thread_unix.h"

enum {
  NAME_SIZE = 16
};

int thread_set_name(const char *name) {
  char cut[NAME_SIZE];
  thread_cut_name(cut, sizeof cut, name);
  return -pthread_setname_np(pthread_self(), cut);
}

int thread_get_name(uv_thread_t thread, char *name, size_t size) {
  char whole[THREAD_NAME_ROOM];
  int error = pthread_getname_np(thread, whole, sizeof whole);
  if (!error)
    thread_cut_name(name, size, whole);
  return -error;
}
