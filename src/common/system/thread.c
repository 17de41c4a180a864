/* The calls on threads that have arguments to check. */
#include "seam/thread.h"

#include "loop/loop.h"

int uv_thread_create(uv_thread_t *tid, uv_thread_cb entry, void *arg) {
  return uv_thread_create_ex(tid, NULL, entry, arg);
}

int uv_thread_create_ex(uv_thread_t *tid, const uv_thread_options_t *params, uv_thread_cb entry,
                        void *arg) {
  if (!tid || !entry)
    return UV_EINVAL;
  if (simulated_loop(NULL))
    return UV_ENOTSUP;
  bool has_size = params && params->flags & UV_THREAD_HAS_STACK_SIZE;
  return thread_start(tid, has_size ? params->stack_size : 0, entry, arg);
}

int uv_thread_setname(const char *name) {
  return name ? thread_set_name(name) : UV_EINVAL;
}

int uv_thread_getname(uv_thread_t *tid, char *name, size_t size) {
  return tid && name && size > 0 ? thread_get_name(*tid, name, size) : UV_EINVAL;
}

int uv_thread_setpriority(uv_thread_t tid, int priority) {
  if (priority < UV_THREAD_PRIORITY_LOWEST || priority > UV_THREAD_PRIORITY_HIGHEST)
    return UV_EINVAL;
  return thread_set_priority(tid, priority);
}

int uv_thread_getpriority(uv_thread_t tid, int *priority) {
  return priority ? thread_get_priority(tid, priority) : UV_EINVAL;
}

static int check_mask(const char *mask, size_t size) {
  int needed = uv_cpumask_size();
  if (needed < 0)
    return needed;
  return mask && size >= (size_t)needed ? 0 : UV_EINVAL;
}

int uv_thread_getaffinity(uv_thread_t *tid, char *cpumask, size_t mask_size) {
  int error = check_mask(cpumask, mask_size);
  return error ? error : thread_get_affinity(*tid, cpumask);
}

/* FreeBSD would answer EDEADLK, and NetBSD would free the thread to run anywhere. */
static bool is_empty(const char *mask) {
  for (int cpu = uv_cpumask_size() - 1; cpu >= 0; cpu--)
    if (mask[cpu])
      return false;
  return true;
}

int uv_thread_setaffinity(uv_thread_t *tid, char *cpumask, char *oldmask, size_t mask_size) {
  int error = check_mask(cpumask, mask_size);
  if (!error && is_empty(cpumask))
    error = UV_EINVAL;
  if (!error && oldmask)
    error = thread_get_affinity(*tid, oldmask);
  return error ? error : thread_set_affinity(*tid, cpumask);
}
