/* What macOS and the BSDs all tell in the same way. */
#include "bsd/sysctl.h"
#include "unix.h"

#include <stdlib.h>
#include <sys/time.h>
#include <time.h>

int sysctl_read(int *name, unsigned length, void *value, size_t size) {
  return status_of(sysctl(name, length, value, &size, NULL, 0));
}

int sysctl_sampling_rate(uint64_t *rate) {
  struct clockinfo clocks;
  int error = SYSCTL_READ(&clocks, sizeof clocks, CTL_KERN, KERN_CLOCKRATE);
  if (!error)
    *rate = (uint64_t)(clocks.stathz > 0 ? clocks.stathz : LARGER(clocks.hz, 1));
  return error;
}

void uv_loadavg(double avg[3]) {
  if (getloadavg(avg, 3) != 3)
    avg[0] = avg[1] = avg[2] = 0;
}

/* These kernels move the time of boot whenever the clock is set. */
int os_uptime(double *seconds) {
  /* A timespec on NetBSD and a timeval elsewhere: both start with the seconds. */
  struct timespec boot;
  int error = SYSCTL_READ(&boot, sizeof boot, CTL_KERN, KERN_BOOTTIME);
  if (!error)
    *seconds = difftime(time(NULL), boot.tv_sec);
  return error;
}
