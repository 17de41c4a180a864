/* Threads, their keys and their process's fork and exit, on POSIX threads. */
#include <signal.h>
#include <sys/resource.h>

#include "thread_unix.h"

enum {
  SMALLEST_STACK = 16 << 10,
  STACK_WHEN_UNLIMITED = 2 << 20,
};

/* The main thread's size, as glibc does by itself. Other libraries default to as little as 128 KiB,
 * which portable code overflows. */
static size_t default_stack_size(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_STACK, &limit) != 0 ||
      (uint64_t)limit.rlim_cur >= SMALLER((uint64_t)RLIM_INFINITY, SIZE_MAX))
    return STACK_WHEN_UNLIMITED;
  return (size_t)limit.rlim_cur - (size_t)limit.rlim_cur % (size_t)sysconf(_SC_PAGESIZE);
}

static size_t usable_stack_size(size_t wanted) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  size_t smallest = (size_t)LARGER(sysconf(_SC_THREAD_STACK_MIN), SMALLEST_STACK);
  size_t size = LARGER(wanted > 0 ? wanted : default_stack_size(), smallest);
  return (size + page - 1) / page * page;
}

int thread_start(uv_thread_t *thread, size_t stack_size, uv_thread_cb entry, void *argument) {
  if (stack_size > SIZE_MAX / 2) /* macOS would add a guard page, and overflow */
    return UV_EINVAL;
  pthread_attr_t attributes;
  int error = pthread_attr_init(&attributes);
  if (error)
    return -error;
  error = pthread_attr_setstacksize(&attributes, usable_stack_size(stack_size));

  /* The types differ only in a result that nobody reads, and a wrapper would have to allocate. */
  if (!error)
    error = pthread_create(thread, &attributes, (void *(*)(void *))(any_function)entry, argument);
  pthread_attr_destroy(&attributes);
  return -error;
}

int thread_start_masked(uv_thread_t *thread, size_t stack_size, uv_thread_cb entry,
                        void *argument) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  int error = thread_start(thread, stack_size, entry, argument);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return error;
}

int uv_thread_join(uv_thread_t *tid) {
  return -pthread_join(*tid, NULL);
}

int uv_thread_detach(uv_thread_t *tid) {
  return -pthread_detach(*tid);
}

uv_thread_t uv_thread_self(void) {
  return pthread_self();
}

int uv_thread_equal(const uv_thread_t *t1, const uv_thread_t *t2) {
  return pthread_equal(*t1, *t2);
}

int uv_key_create(uv_key_t *key) {
  return -pthread_key_create(key, NULL);
}

void uv_key_delete(uv_key_t *key) {
  pthread_key_delete(*key);
}

void *uv_key_get(uv_key_t *key) {
  return pthread_getspecific(*key);
}

void uv_key_set(uv_key_t *key, void *value) {
  pthread_setspecific(*key, value);
}

int os_at_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) {
  return -pthread_atfork(before, in_parent, in_child);
}

static _Atomic(any_function) exit_callback;

void os_at_exit(void (*callback)(void)) {
  exit_callback = callback;
}

__attribute__((destructor)) static void run_exit_callback(void) {
  any_function callback = exit_callback;
  if (callback)
    callback();
}
