/* A process tree is a job object, which no member can leave. Only this process has a handle to it,
 * and the system kills the members when that closes. */
#include "seam/tree.h"

#include "base/memory.h"
#include "loop/timer.h"
#include "proc/launch.h"

enum {
  POLL_MS = 1
};

struct job_tree {
  struct tree tree;
  uv_process_t *owner;
  HANDLE job;
  uv_timer_t timer;
};

/* True too if that cannot be found out. */
static bool has_members(HANDLE job) {
  JOBOBJECT_BASIC_ACCOUNTING_INFORMATION counts;
  return !QueryInformationJobObject(job, JobObjectBasicAccountingInformation, &counts,
                                    sizeof counts, NULL) ||
         counts.ActiveProcesses > 0;
}

/* The child is signalled by itself too, so that its exit tells the signal. */
static int kill_tree(struct tree *tree, struct child *child, int signum) {
  HANDLE job = ((struct job_tree *)tree)->job;
  int error = signal_check(signum);
  if (error)
    return error;
  bool had_child = child && child_kill(child, signum) == 0;
  if (!had_child && !has_members(job))
    return UV_ESRCH;
  return signum == 0 || TerminateJobObject(job, KILLED_EXIT_CODE) ? 0 : win_last_error();
}

static void free_tree(struct job_tree *self) {
  if (self->job)
    CloseHandle(self->job);
  memory_free(self);
}

/* A job's handle is not signalled when it empties, and its notices may be lost. */
static void poll_members(uv_timer_t *timer) {
  struct job_tree *self = CONTAINER_OF(timer, struct job_tree, timer);
  if (has_members(self->job))
    return;
  uv_timer_stop(timer);
  handle_release(self->owner);
  free_tree(self);
}

static void close_tree(struct tree *tree) {
  struct job_tree *self = (struct job_tree *)tree;
  if (!TerminateJobObject(self->job, KILLED_EXIT_CODE) || !has_members(self->job)) {
    free_tree(self);
    return;
  }
  handle_hold(self->owner);
  timer_init_internal(self->owner->loop, &self->timer);
  uv_timer_start(&self->timer, poll_members, POLL_MS, POLL_MS);
}

int tree_spawn(uv_process_t *owner, const uv_process_options_t *options,
               const xuv_pty_options_t *pty, struct child **result) {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                     JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                                                     JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION};
  struct job_tree *self = memory_allocate(sizeof *self);
  if (!self)
    return UV_ENOMEM;
  *self = (struct job_tree){
      .tree = {kill_tree, close_tree}, .owner = owner, .job = CreateJobObjectW(NULL, NULL)};
  bool has_job = self->job && SetInformationJobObject(self->job, JobObjectExtendedLimitInformation,
                                                      &limits, sizeof limits);
  int error = has_job ? launch_child(owner, options, pty, self->job, result) : win_last_error();
  if (error)
    free_tree(self);
  else
    process_set_tree(owner, &self->tree);
  return error;
}
