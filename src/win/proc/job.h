/* The job object that ends our children when we end. Any thread may call these. */
#ifndef XUV_WIN_PROC_JOB_H
#define XUV_WIN_PROC_JOB_H

#include "win.h"

/* A job that we are in ourselves may forbid this. The child can then outlive us. */
void job_object_add(HANDLE process);

/* The memory limit of the job that this process was put in by others, or 0. */
uint64_t job_object_memory_limit(void);

#endif
