/* What an OS supplies for threads, besides the public calls that are nothing but its own.
 * Arguments have been checked, and an int is 0 or UV_E* unless it says otherwise. */
#ifndef XUV_SEAM_THREAD_H
#define XUV_SEAM_THREAD_H

#include "base/base.h"

/* A `stack_size` of 0 is the default; any other is rounded up to what the system allows. */
int thread_start(uv_thread_t *thread, size_t stack_size, uv_thread_cb entry, void *argument);

/* The same, but the thread begins with every signal blocked. */
int thread_start_masked(uv_thread_t *thread, size_t stack_size, uv_thread_cb entry, void *argument);

/* What a thread inherits from the one that starts it. The fields are the system's own. */
struct thread_settings {
  uint64_t signal_mask[16];
  char cpus[1024];
  int policy;
  int priority;
  int niceness;
  bool has_cpus;
  bool has_policy;
  bool has_niceness;
};

/* These are for the calling thread, and pass over a setting that the system refuses. The signal
 * mask is applied apart, so that a thread which runs no user code can do without it. */
void thread_settings_save(struct thread_settings *settings);
void thread_settings_apply(const struct thread_settings *settings);
void thread_settings_unmask(const struct thread_settings *settings);

/* Both cut the name to fit: the system's limit, or `size` with the terminator. */
int thread_set_name(const char *name);
int thread_get_name(uv_thread_t thread, char *name, size_t size);

/* The first takes a UV_THREAD_PRIORITY_*; the second gives the system's own number. */
int thread_set_priority(uv_thread_t thread, int priority);
int thread_get_priority(uv_thread_t thread, int *priority);

/* `mask` has uv_cpumask_size() bytes. Not called where that is an error. */
int thread_set_affinity(uv_thread_t thread, const char *mask);
int thread_get_affinity(uv_thread_t thread, char *mask);

/* A way for one thread to see what another is doing, for as long as that one lives. It holds no
 * resource, and the fields are the system's own. */
struct thread_probe {
  uv_thread_t thread;
  long id;
};

enum run_state {
  RUN_STATE_UNKNOWN,
  RUN_STATE_RUNNABLE, /* on a processor, or in line for one */
  RUN_STATE_WAITING,
  RUN_STATE_LOCKING, /* waiting for a mutex, where the system can tell that from other waits */
};

/* For a thread made by thread_start() to call. */
void thread_probe_self(struct thread_probe *probe);

/* The nanoseconds of processor time that the thread has used, or 0 if the system will not say. */
uint64_t thread_probe_cpu_time(const struct thread_probe *probe);
enum run_state thread_probe_state(const struct thread_probe *probe);

/* The bytes of address space that the process may use, or UINT64_MAX. */
uint64_t os_address_space_limit(void);

/* Has the three called around each fork(), where there is such a thing. */
int os_at_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));

/* Has one function called at exit or when the library is unloaded, after the program's own exit
 * handlers, unless the system has ended the other threads by then. */
void os_at_exit(void (*callback)(void));

#endif
