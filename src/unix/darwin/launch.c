/* Launching by posix_spawn(), since on macOS even vfork() copies the address space.
 *
 * A failure here is never reported: fork() tries again, so errors are those of other systems. */
#include "proc/launch.h"
#include "unix.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>

struct plan {
  const struct launch *launch;
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_t actions;
};

/* The child gets only its slots: another thread may be between making a descriptor and marking it,
 * which macOS cannot do in one step. */
static bool set_attributes(struct plan *plan) {
  int flags = POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_CLOEXEC_DEFAULT;
  if (plan->launch->options->flags & UV_PROCESS_DETACHED)
    flags |= POSIX_SPAWN_SETSID;
  sigset_t all;
  sigset_t none;
  sigfillset(&all);
  sigemptyset(&none);
  return posix_spawnattr_setflags(&plan->attributes, (short)flags) == 0 &&
         posix_spawnattr_setsigdefault(&plan->attributes, &all) == 0 &&
         posix_spawnattr_setsigmask(&plan->attributes, &none) == 0;
}

/* Slots are filled in order, so a source below its slot goes by way of `spare`. */
static bool fill_slot(posix_spawn_file_actions_t *actions, int source, int target, int spare) {
  if (source < 0)
    return target >= STANDARD_SLOTS ||
           posix_spawn_file_actions_addopen(actions, target, "/dev/null",
                                            target == STDIN_FILENO ? O_RDONLY : O_RDWR, 0) == 0;
  /* Few programs expect EAGAIN from their standard streams. The child shares this flag. */
  if (target < STANDARD_SLOTS)
    (void)descriptor_set_nonblocking(source, false);
  if (source == target)
    return posix_spawn_file_actions_addinherit_np(actions, target) == 0;
  if (source > target)
    return posix_spawn_file_actions_adddup2(actions, source, target) == 0;
  return posix_spawn_file_actions_adddup2(actions, spare, target) == 0 &&
         posix_spawn_file_actions_addclose(actions, spare) == 0;
}

static bool set_actions(struct plan *plan) {
  const struct launch *launch = plan->launch;
  int spares = launch->slot_count;
  for (int fd = 0; fd < launch->slot_count; fd++)
    spares = LARGER(spares, launch->slots[fd].source + 1);

  bool ok = true;
  for (int fd = 0; ok && fd < launch->slot_count; fd++) {
    int source = launch->slots[fd].source;
    if (source >= 0 && source < fd)
      ok = posix_spawn_file_actions_adddup2(&plan->actions, source, spares + fd) == 0;
  }
  for (int fd = 0; ok && fd < launch->slot_count; fd++)
    ok = fill_slot(&plan->actions, launch->slots[fd].source, fd, spares + fd);
  const char *folder = launch->options->cwd;
  return ok && (!folder || posix_spawn_file_actions_addchdir_np(&plan->actions, folder) == 0);
}

static int attempt(void *context, const char *path, char **arguments) {
  struct plan *plan = context;
  /* After a change of folder, macOS may run a relative path and yet say that it is missing. */
  if (plan->launch->options->cwd && path[0] != '/')
    return UV_ENOTSUP;
  /* This is far cheaper than a process that finds out. */
  if (access(path, F_OK) != 0 && errno == ENOENT)
    return UV_ENOENT;
  pid_t pid;
  int error = posix_spawn(&pid, path, &plan->actions, &plan->attributes, arguments,
                          launch_environment(plan->launch));
  return error ? -error : pid;
}

static pid_t spawn(struct launch *launch) {
  struct plan plan = {.launch = launch};
  pid_t pid = UV_ENOTSUP;
  if (posix_spawnattr_init(&plan.attributes) != 0)
    return pid;
  if (posix_spawn_file_actions_init(&plan.actions) == 0) {
    if (set_attributes(&plan) && set_actions(&plan))
      pid = launch_search(launch, attempt, &plan);
    posix_spawn_file_actions_destroy(&plan.actions);
  }
  posix_spawnattr_destroy(&plan.attributes);
  return pid;
}

pid_t launch_by_spawn(struct launch *launch) {
  /* posix_spawn() cannot give the child a controlling terminal. */
  pid_t pid = launch->needs_fork || launch->on_terminal ? UV_ENOTSUP : spawn(launch);
  launch->needs_fork |= pid < 0;
  return pid;
}
