/* The resources that the process or a thread has used. */
#include "system/system_unix.h"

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
