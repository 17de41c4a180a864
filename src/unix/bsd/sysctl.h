/* Asking the kernel of macOS or a BSD about itself. */
#ifndef XUV_BSD_SYSCTL_H
#define XUV_BSD_SYSCTL_H

#include "system/system_unix.h"

#include <sys/types.h>

#include <sys/sysctl.h>

/* Reads the variable whose name is the list of numbers that follows `size`. Returns 0 or UV_E*. */
#define SYSCTL_READ(value, size, ...)                                                              \
  sysctl_read((int[]){__VA_ARGS__}, sizeof((int[]){__VA_ARGS__}) / sizeof(int), value, size)

int sysctl_read(int *name, unsigned length, void *value, size_t size);

/* One processor's samples, indexed by the BSDs' CP_* states. */
#define CPU_TICKS(samples)                                                                         \
  ((struct uv_cpu_times_s){(uint64_t)(samples)[CP_USER], (uint64_t)(samples)[CP_NICE],             \
                           (uint64_t)(samples)[CP_SYS], (uint64_t)(samples)[CP_IDLE],              \
                           (uint64_t)(samples)[CP_INTR]})

/* How often the kernel samples what each processor is doing, per second. */
int sysctl_sampling_rate(uint64_t *rate);

#endif
