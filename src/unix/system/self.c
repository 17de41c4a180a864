/* The process: its ids, priority, limits, use of resources and descriptors. */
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

uint64_t rlimit_memory(void) {
  uint64_t space = soft_limit(RLIMIT_AS);
  uint64_t data = soft_limit(RLIMIT_DATA);
  uint64_t lowest = space < data ? space : data;
  return lowest == UINT64_MAX ? 0 : lowest;
}

int os_usage(enum usage_scope scope, uv_rusage_t *usage) {
  struct rusage used = {0};
  int error = usage_read(scope, &used);
  if (error)
    return error;

  *usage = (uv_rusage_t){
      .ru_utime = {(long)used.ru_utime.tv_sec, (long)used.ru_utime.tv_usec},
      .ru_stime = {(long)used.ru_stime.tv_sec, (long)used.ru_stime.tv_usec},
      .ru_maxrss = (uint64_t)used.ru_maxrss,
      .ru_ixrss = (uint64_t)used.ru_ixrss,
      .ru_idrss = (uint64_t)used.ru_idrss,
      .ru_isrss = (uint64_t)used.ru_isrss,
      .ru_minflt = (uint64_t)used.ru_minflt,
      .ru_majflt = (uint64_t)used.ru_majflt,
      .ru_nswap = (uint64_t)used.ru_nswap,
      .ru_inblock = (uint64_t)used.ru_inblock,
      .ru_oublock = (uint64_t)used.ru_oublock,
      .ru_msgsnd = (uint64_t)used.ru_msgsnd,
      .ru_msgrcv = (uint64_t)used.ru_msgrcv,
      .ru_nsignals = (uint64_t)used.ru_nsignals,
      .ru_nvcsw = (uint64_t)used.ru_nvcsw,
      .ru_nivcsw = (uint64_t)used.ru_nivcsw,
  };
  return 0;
}

uv_os_fd_t uv_get_osfhandle(int fd) {
  return fd;
}

int uv_open_osfhandle(uv_os_fd_t os_fd) {
  return os_fd;
}
