/* A thread's processor time, from Mach. */
#include <mach/mach.h>

#include "thread_unix.h"

uint64_t thread_probe_cpu_time(const struct thread_probe *probe) {
  thread_extended_info_data_t info;
  mach_msg_type_number_t count = THREAD_EXTENDED_INFO_COUNT;
  if (thread_info((thread_act_t)probe->id, THREAD_EXTENDED_INFO, (thread_info_t)&info, &count) != 0)
    return 0;
  return info.pth_user_time + info.pth_system_time;
}
