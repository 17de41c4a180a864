/* The machine's age. These kernels move the time of boot whenever the clock is set. */
#include "bsd/sysctl.h"

#include <time.h>

int os_uptime(double *seconds) {
  /* A timespec on NetBSD and a timeval elsewhere: both start with the seconds. */
  struct timespec boot;
  int error = SYSCTL_READ(&boot, sizeof boot, CTL_KERN, KERN_BOOTTIME);
  if (!error)
    *seconds = difftime(time(NULL), boot.tv_sec);
  return error;
}
