/* A thread's processor time. illumos has no pthread_getcpuclockid(), but a thread's id is that of
 * its entry in /proc. */
#include <fcntl.h>
#include <procfs.h>
#include <stdio.h>

#include "thread_unix.h"

uint64_t thread_probe_cpu_time(const struct thread_probe *probe) {
  char path[48];
  (void)snprintf(path, sizeof path, "/proc/self/lwp/%u/lwpsinfo", (unsigned)probe->thread);
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return 0;
  lwpsinfo_t thread;
  ssize_t size = read(fd, &thread, sizeof thread);
  descriptor_close(fd);
  if (size != sizeof thread)
    return 0;
  return timespec_to_ns(thread.pr_time);
}
