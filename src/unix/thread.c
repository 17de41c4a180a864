/* Threads, their keys and their process's fork and exit, on POSIX threads. */
#include <signal.h>
#include <sys/resource.h>

#include "thread_unix.h"

#ifndef RLIMIT_AS /* OpenBSD counts anonymous mappings as data */
#  define RLIMIT_AS RLIMIT_DATA
#endif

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

_Static_assert(sizeof(sigset_t) <= sizeof((struct thread_settings){0}.signal_mask), "no room");

void thread_settings_save(struct thread_settings *settings) {
  pthread_t self = pthread_self();
  struct sched_param parameters = {0};
  pthread_sigmask(SIG_SETMASK, NULL, (sigset_t *)settings->signal_mask);
  settings->has_cpus = uv_thread_getaffinity(&self, settings->cpus, sizeof settings->cpus) == 0;
  settings->has_policy = pthread_getschedparam(self, &settings->policy, &parameters) == 0;
  settings->priority = parameters.sched_priority;
  settings->has_niceness = thread_get_niceness(&settings->niceness) == 0;
}

/* Only what differs is set: a sandbox may end the process for trying. */
void thread_settings_apply(const struct thread_settings *settings) {
  struct thread_settings now = {0};
  thread_settings_save(&now);
  if (settings->has_cpus && memcmp(settings->cpus, now.cpus, sizeof now.cpus) != 0)
    (void)thread_set_affinity(pthread_self(), settings->cpus);
  if (settings->has_policy &&
      (settings->policy != now.policy || settings->priority != now.priority))
    (void)pthread_setschedparam(pthread_self(), settings->policy,
                                &(struct sched_param){.sched_priority = settings->priority});
  if (settings->has_niceness && settings->niceness != now.niceness)
    (void)thread_set_niceness(settings->niceness);
}

void thread_settings_unmask(const struct thread_settings *settings) {
  pthread_sigmask(SIG_SETMASK, (const sigset_t *)settings->signal_mask, NULL);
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

uint64_t os_address_space_limit(void) {
  struct rlimit limit;
  bool limited = getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
  return limited ? (uint64_t)limit.rlim_cur : UINT64_MAX;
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
