/* Naming a thread: NetBSD takes a format. */
#include "thread_unix.h"

enum {
  NAME_SIZE = PTHREAD_MAX_NAMELEN_NP
};

int thread_set_name(const char *name) {
  char cut[NAME_SIZE];
  thread_cut_name(cut, sizeof cut, name);
  return -pthread_setname_np(pthread_self(), "%s", cut);
}

int thread_get_name(uv_thread_t thread, char *name, size_t size) {
  char whole[THREAD_NAME_ROOM];
  int error = pthread_getname_np(thread, whole, sizeof whole);
  if (!error)
    thread_cut_name(name, size, whole);
  return -error;
}
