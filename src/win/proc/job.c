/* This process joins the job before any child does. The first member fixes where a job lies among
 * sessions and nested jobs, and after a Store application it would accept no ordinary program. */
#include "proc/job.h"

#include "base/base.h"

static SRWLOCK lock = SRWLOCK_INIT;
static HANDLE job; /* only the end of this process closes it */

/* A process can ask only about its innermost job, so the answer is kept before it joins ours. */
static uint64_t outer_memory_limit;

static uint64_t innermost_memory_limit(void) {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits;
  if (!QueryInformationJobObject(NULL, JobObjectExtendedLimitInformation, &limits, sizeof limits,
                                 NULL))
    return 0;
  DWORD flags = limits.BasicLimitInformation.LimitFlags;
  uint64_t own = flags & JOB_OBJECT_LIMIT_PROCESS_MEMORY ? limits.ProcessMemoryLimit : UINT64_MAX;
  uint64_t shared = flags & JOB_OBJECT_LIMIT_JOB_MEMORY ? limits.JobMemoryLimit : UINT64_MAX;
  return SMALLER(own, shared) == UINT64_MAX ? 0 : SMALLER(own, shared);
}

/* No process is a member unless it is added, so a child can start something that outlives us. */
static HANDLE create_job(void) {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {
      .BasicLimitInformation.LimitFlags =
          JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_BREAKAWAY_OK |
          JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION};
  HANDLE created = CreateJobObjectW(NULL, NULL);
  if (!created)
    return NULL;
  if (!SetInformationJobObject(created, JobObjectExtendedLimitInformation, &limits,
                               sizeof limits)) {
    CloseHandle(created);
    return NULL;
  }
  outer_memory_limit = innermost_memory_limit();
  AssignProcessToJobObject(created, GetCurrentProcess());
  return created;
}

void job_object_add(HANDLE process) {
  AcquireSRWLockExclusive(&lock);
  if (!job)
    job = create_job();
  if (job)
    AssignProcessToJobObject(job, process);
  ReleaseSRWLockExclusive(&lock);
}

uint64_t job_object_memory_limit(void) {
  AcquireSRWLockShared(&lock);
  uint64_t limit = innermost_memory_limit();
  if (limit == 0)
    limit = outer_memory_limit;
  ReleaseSRWLockShared(&lock);
  return limit;
}
