/* What the machine has, and how much of it the process may use and has used. */
#include "seam/system.h"

#include <string.h>

int uv_os_uname(uv_utsname_t *buffer) {
  if (buffer == NULL)
    return UV_EINVAL;
  memset(buffer, 0, sizeof *buffer);
  return os_identity(buffer);
}

int uv_uptime(double *uptime) {
  return uptime != NULL ? os_uptime(uptime) : UV_EINVAL;
}

unsigned int uv_available_parallelism(void) {
  long count = os_usable_cpus();
  return count > 1 ? (unsigned)count : 1;
}

uint64_t uv_get_available_memory(void) {
  uint64_t machine = uv_get_free_memory();
  uint64_t own = os_memory_headroom();
  return SMALLER(machine, own);
}

int uv_resident_set_memory(size_t *rss) {
  return rss != NULL ? os_resident_memory(rss) : UV_EINVAL;
}

static int measure(enum usage_scope scope, uv_rusage_t *usage) {
  if (usage == NULL)
    return UV_EINVAL;
  memset(usage, 0, sizeof *usage);
  return os_usage(scope, usage);
}

int uv_getrusage(uv_rusage_t *rusage) {
  return measure(USAGE_OF_PROCESS, rusage);
}

int uv_getrusage_thread(uv_rusage_t *rusage) {
  return measure(USAGE_OF_THREAD, rusage);
}

int uv_os_getpriority(uv_pid_t pid, int *priority) {
  return priority != NULL ? os_priority_get(pid, priority) : UV_EINVAL;
}

int uv_os_setpriority(uv_pid_t pid, int priority) {
  if (priority < UV_PRIORITY_HIGHEST || priority > UV_PRIORITY_LOW)
    return UV_EINVAL;
  return os_priority_set(pid, priority);
}
