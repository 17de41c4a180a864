/* Whether a thread is waiting, from /proc. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/syscall.h>

#include "thread_unix.h"

void thread_probe_self(struct thread_probe *probe) {
  probe->thread = pthread_self();
  probe->id = syscall(SYS_gettid);
}

enum run_state thread_probe_state(const struct thread_probe *probe) {
  char text[64];
  (void)snprintf(text, sizeof text, "/proc/self/task/%ld/stat", probe->id);
  int fd = open(text, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return RUN_STATE_UNKNOWN;
  ssize_t length = read(fd, text, sizeof text - 1);
  descriptor_close(fd);
  text[LARGER(length, 0)] = '\0';

  /* "id (name) state ...": the name may hold anything, but what follows it has no bracket. */
  const char *name_end = strrchr(text, ')');
  if (!name_end || strlen(name_end) < 3)
    return RUN_STATE_UNKNOWN;
  return name_end[2] == 'S' || name_end[2] == 'D' ? RUN_STATE_WAITING : RUN_STATE_RUNNABLE;
}
