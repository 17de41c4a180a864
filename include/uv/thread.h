/* Threads and thread-local storage. */
#ifndef UV_THREAD_H
#define UV_THREAD_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The body of a thread. */
typedef void (*uv_thread_cb)(void *arg);

/** Which of a uv_thread_options_t's fields are set. */
typedef enum {
  UV_THREAD_NO_FLAGS = 0x00,
  UV_THREAD_HAS_STACK_SIZE = 0x01
} uv_thread_create_flags;

/** Options for uv_thread_create_ex(). */
typedef struct uv_thread_options_s {
  unsigned int flags; /**< A set of uv_thread_create_flags. */
  size_t stack_size;  /**< In bytes, rounded up to what the system allows; 0 is the default. */
} uv_thread_options_t;

/** Priorities for uv_thread_setpriority(). */
enum {
  UV_THREAD_PRIORITY_HIGHEST = 2,
  UV_THREAD_PRIORITY_ABOVE_NORMAL = 1,
  UV_THREAD_PRIORITY_NORMAL = 0,
  UV_THREAD_PRIORITY_BELOW_NORMAL = -1,
  UV_THREAD_PRIORITY_LOWEST = -2
};

/** Runs `entry(arg)` on a new thread, to be joined or detached.
 *  @return 0, or an error such as UV_EAGAIN. */
UV_EXTERN int uv_thread_create(uv_thread_t *tid, uv_thread_cb entry, void *arg);

/** Like uv_thread_create(), with options. */
UV_EXTERN int uv_thread_create_ex(uv_thread_t *tid, const uv_thread_options_t *params,
                                  uv_thread_cb entry, void *arg);

/** Waits for a thread to end, and releases it.
 *  @return 0 or an error. */
UV_EXTERN int uv_thread_join(uv_thread_t *tid);

/** Lets a thread release itself when it ends; it can no longer be joined.
 *  @return 0 or an error. */
UV_EXTERN int uv_thread_detach(uv_thread_t *tid);

/** The calling thread. */
UV_EXTERN uv_thread_t uv_thread_self(void);

/** Whether two values name the same thread. */
UV_EXTERN int uv_thread_equal(const uv_thread_t *t1, const uv_thread_t *t2);

/** Names the calling thread, cut to the system's limit (15 bytes on Linux).
 *  @return 0, UV_EINVAL for NULL, or the system's error. */
UV_EXTERN int uv_thread_setname(const char *name);

/** Writes a thread's name, cut to `size` bytes with the NUL.
 *  @return 0 or an error. */
UV_EXTERN int uv_thread_getname(uv_thread_t *tid, char *name, size_t size);

/** Sets a thread's priority to a UV_THREAD_PRIORITY_*.
 *  @return 0, UV_EINVAL for another value, or the system's error. */
UV_EXTERN int uv_thread_setpriority(uv_thread_t tid, int priority);

/** Gives a thread's priority on the system's own scale.
 *  @return 0 or an error. */
UV_EXTERN int uv_thread_getpriority(uv_thread_t tid, int *priority);

/** The bytes in a CPU mask, one for each CPU, or UV_ENOTSUP where threads have no affinity. */
UV_EXTERN int uv_cpumask_size(void);

/** Confines a thread to the CPUs whose bytes are nonzero, saving the former mask in `oldmask`
 *  unless that is NULL.
 *  @return 0, UV_EINVAL if `mask_size` is below uv_cpumask_size(), or another error. */
UV_EXTERN int uv_thread_setaffinity(uv_thread_t *tid, char *cpumask, char *oldmask,
                                    size_t mask_size);

/** Gives the CPUs that a thread may use. Errors are as for uv_thread_setaffinity(). */
UV_EXTERN int uv_thread_getaffinity(uv_thread_t *tid, char *cpumask, size_t mask_size);

/** The number of the CPU that the caller is on, or an error such as UV_ENOTSUP. */
UV_EXTERN int uv_thread_getcpu(void);

/** Makes a slot that starts as NULL in every thread.
 *  @return 0 or an error. */
UV_EXTERN int uv_key_create(uv_key_t *key);

/** Releases a slot, but not what its values point to. */
UV_EXTERN void uv_key_delete(uv_key_t *key);

/** The calling thread's value. */
UV_EXTERN void *uv_key_get(uv_key_t *key);

/** Sets the calling thread's value. */
UV_EXTERN void uv_key_set(uv_key_t *key, void *value);

#ifdef __cplusplus
}
#endif

#endif
