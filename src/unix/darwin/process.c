/* The process's title and use of resources. */
#include <mach/mach.h>
#include <pthread.h>

#include "system/system_unix.h"
#include "unix.h"

int os_title_set(const char *title) {
  int error = title_area_write(title);
  /* Debuggers and profilers go by the thread's name, if the title is short enough to be one. */
  if (!error)
    pthread_setname_np(title);
  return error;
}

static int read_thread(struct rusage *usage) {
  thread_basic_info_data_t thread;
  mach_msg_type_number_t words = THREAD_BASIC_INFO_COUNT;
  if (thread_info(pthread_mach_thread_np(pthread_self()), THREAD_BASIC_INFO, (thread_info_t)&thread,
                  &words) != KERN_SUCCESS)
    return UV_EINVAL;
  usage->ru_utime = (struct timeval){thread.user_time.seconds, thread.user_time.microseconds};
  usage->ru_stime = (struct timeval){thread.system_time.seconds, thread.system_time.microseconds};
  return 0;
}

int usage_read(enum usage_scope scope, struct rusage *usage) {
  if (scope == USAGE_OF_THREAD)
    return read_thread(usage);
  int error = status_of(getrusage(RUSAGE_SELF, usage));
  usage->ru_maxrss /= 1024; /* It is in bytes here. */
  return error;
}
