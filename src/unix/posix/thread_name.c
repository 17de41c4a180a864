/* Naming a thread. Systems differ in the longest name, and in the arguments that set it. */
#include "thread_unix.h"

#if defined(__APPLE__)
#  define NAME_SIZE 64
#  define SET_OWN_NAME(name) pthread_setname_np(name)
#elif defined(__NetBSD__)
#  define NAME_SIZE PTHREAD_MAX_NAMELEN_NP
#  define SET_OWN_NAME(name) pthread_setname_np(pthread_self(), "%s", name)
#else
#  define NAME_SIZE 16 /* Linux's, which is the smallest */
#  define SET_OWN_NAME(name) pthread_setname_np(pthread_self(), name)
#endif

/* Copies as much of `name` as fits in `size` bytes, with a terminator. */
static void cut_name(char *out, size_t size, const char *name) {
  size_t length = strnlen(name, size - 1);
  memcpy(out, name, length);
  out[length] = '\0';
}

int thread_set_name(const char *name) {
  char cut[NAME_SIZE];
  cut_name(cut, sizeof cut, name);
  return -SET_OWN_NAME(cut);
}

int thread_get_name(uv_thread_t thread, char *name, size_t size) {
  char whole[64]; /* enough on every system */
  int error = pthread_getname_np(thread, whole, sizeof whole);
  if (!error)
    cut_name(name, size, whole);
  return -error;
}
