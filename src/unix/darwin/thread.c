/* A thread's processor, and whether it is waiting. */
#include <mach/mach.h>

#include "thread_unix.h"

int uv_thread_getcpu(void) {
  size_t cpu;
  return pthread_cpu_number_np(&cpu) == 0 ? (int)cpu : UV_ENOTSUP;
}

void thread_probe_self(struct thread_probe *probe) {
  probe->thread = pthread_self();
  probe->id = pthread_mach_thread_np(probe->thread);
}

enum run_state thread_probe_state(const struct thread_probe *probe) {
  thread_basic_info_data_t info;
  mach_msg_type_number_t count = THREAD_BASIC_INFO_COUNT;
  if (thread_info((thread_act_t)probe->id, THREAD_BASIC_INFO, (thread_info_t)&info, &count) != 0)
    return RUN_STATE_UNKNOWN;
  bool waits = info.run_state == TH_STATE_WAITING || info.run_state == TH_STATE_UNINTERRUPTIBLE;
  return waits ? RUN_STATE_WAITING : RUN_STATE_RUNNABLE;
}
