/* From illumos's proc(5). The structure has only the members in use. */
#ifndef DECLARED_PROCFS_H
#define DECLARED_PROCFS_H

#include <stddef.h>

typedef struct psinfo {
  size_t pr_rssize;
} psinfo_t;

#endif
