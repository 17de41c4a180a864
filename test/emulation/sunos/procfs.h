/* From illumos's proc(5). The structures have only the members in use. */
#ifndef DECLARED_PROCFS_H
#define DECLARED_PROCFS_H

#include <stddef.h>
#include <time.h>

typedef struct psinfo {
  size_t pr_rssize;
} psinfo_t;

typedef struct lwpsinfo {
  struct timespec pr_time;
} lwpsinfo_t;

#endif
