/* From OpenBSD's sysctl(2). Structures have only the members in use. */
#ifndef DECLARED_SYS_SYSCTL_H
#define DECLARED_SYS_SYSCTL_H

#include <stddef.h>
#include <stdint.h>

enum {
  CTL_KERN,
  CTL_VM,
  CTL_HW
};
enum {
  KERN_BOOTTIME,
  KERN_CLOCKRATE,
  KERN_CPTIME2,
  KERN_PROC,
  KERN_PROC_ARGS
};
enum {
  KERN_PROC_PID,
  KERN_PROC_ARGV
};
enum {
  HW_MODEL,
  HW_CPUSPEED
};

struct clockinfo {
  int hz, tick, stathz, profhz;
};

struct kinfo_proc {
  int32_t p_vm_rssize;
};

int sysctl(const int *name, unsigned namelen, void *oldp, size_t *oldlenp, void *newp,
           size_t newlen);

#endif
