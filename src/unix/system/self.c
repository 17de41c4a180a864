/* The process: its ids, priority, limits and descriptors. */
#include "seam/thread.h"
#include "system/system_unix.h"

#include <errno.h>
#include <unistd.h>

uv_pid_t uv_os_getpid(void) {
  return getpid();
}

uv_pid_t uv_os_getppid(void) {
  return getppid();
}

int os_priority_get(uv_pid_t pid, int *priority) {
  /* -1 is also a priority. */
  errno = 0;
  int value = getpriority(PRIO_PROCESS, (id_t)pid);
  if (value == -1 && errno != 0)
    return -errno;
  *priority = value;
  return 0;
}

int os_priority_set(uv_pid_t pid, int priority) {
  return setpriority(PRIO_PROCESS, (id_t)pid, priority) == 0 ? 0 : -errno;
}

uint64_t bytes_in_pages(uint64_t pages) {
  return pages * (uint64_t)sysconf(_SC_PAGESIZE);
}

static uint64_t soft_limit(int resource) {
  struct rlimit limit;
  bool is_set = getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
  return is_set ? (uint64_t)limit.rlim_cur : UINT64_MAX;
}

/* OpenBSD's limit on data covers mappings too. */
#ifndef RLIMIT_AS
#  define RLIMIT_AS RLIMIT_DATA
#endif

uint64_t os_address_space_limit(void) {
  return soft_limit(RLIMIT_AS);
}

uint64_t rlimit_memory(void) {
  uint64_t space = soft_limit(RLIMIT_AS);
  uint64_t data = soft_limit(RLIMIT_DATA);
  uint64_t lowest = SMALLER(space, data);
  return lowest == UINT64_MAX ? 0 : lowest;
}

uv_os_fd_t uv_get_osfhandle(int fd) {
  return fd;
}

int uv_open_osfhandle(uv_os_fd_t os_fd) {
  return os_fd;
}
