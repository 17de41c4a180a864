/* A process's descendants on Linux: it is their subreaper, and finds them in /proc. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "proc/keeper.h"
#include "procfs.h"
#include "seam/os_fs.h"
#include "unix.h"

/* Fields of /proc/PID/stat, counted from 1. */
enum {
  FIELD_AFTER_NAME = 3,
  FIELD_PARENT = 4,
  FIELD_GROUP = 5,
  FIELD_START_TIME = 22
};

/* Ids that are used again could make a chain of parents seem endless. */
enum {
  MOST_GENERATIONS = 1 << 16
};

struct lineage {
  pid_t pid;
  pid_t parent;
  pid_t group;
  uint64_t started;
};

/* For a `pid` of 0, this process's own. */
static int read_lineage(pid_t pid, struct lineage *lineage) {
  char path[32], text[2048];
  (void)snprintf(path, sizeof path, "/proc/%d/stat", pid);
  int error = procfs_read_short(pid ? path : "/proc/self/stat", text, sizeof text);
  const char *at = error ? NULL : strrchr(text, ')');
  if (!at)
    return error ? error : UV_ESRCH;
  *lineage = (struct lineage){.pid = (pid_t)strtol(text, NULL, 10)};
  for (int field = FIELD_AFTER_NAME; field <= FIELD_START_TIME && (at = strchr(at, ' ')); field++) {
    uint64_t number = strtoull(++at, NULL, 10);
    if (field == FIELD_PARENT)
      lineage->parent = (pid_t)number;
    if (field == FIELD_GROUP)
      lineage->group = (pid_t)number;
    if (field == FIELD_START_TIME)
      lineage->started = number;
  }
  return 0;
}

/* /proc may be missing, or be that of another namespace. */
bool descendants_adopt(void) {
  struct lineage own;
  return read_lineage(0, &own) == 0 && own.pid == getpid() &&
         prctl(PR_SET_CHILD_SUBREAPER, 1UL, 0UL, 0UL, 0UL) == 0;
}

/* Nothing older than `own` descends from it. If an ancestor ends meanwhile, the chain has changed
 * and is followed again. */
static bool is_descendant(pid_t pid, const struct lineage *own, struct lineage *found) {
  if (read_lineage(pid, found) != 0)
    return false;
  struct lineage next = *found;
  for (int steps = 0; steps < MOST_GENERATIONS; steps++) {
    if (next.parent == own->pid)
      return true;
    if (next.parent <= 1 || next.started < own->started)
      return false;
    pid_t missing = next.parent;
    if (read_lineage(missing, &next) == 0)
      continue;
    if (read_lineage(pid, found) != 0 || kill(missing, 0) == 0 || errno != ESRCH)
      return false;
    next = *found;
  }
  return false;
}

/* They are signalled after the search, or it would also find what their handlers start. */
struct targets {
  pid_t pids[1024];
  size_t count;
};

static void signal_targets(struct targets *targets, int signum) {
  for (size_t i = 0; i < targets->count; i++)
    (void)kill(targets->pids[i], signum);
  targets->count = 0;
}

int descendants_signal(pid_t group, int signum) {
  struct lineage own, found;
  struct targets outsiders = {.count = 0};
  bool has_group = false, has_child = false;
  void *listing = NULL;
  int error = read_lineage(0, &own);
  if (!error)
    error = os_fs_opendir("/proc", &listing);
  if (error)
    return error;
  for (uv_dirent_t entry; (error = os_fs_readdir(listing, &entry)) == 0;) {
    pid_t pid = (pid_t)strtol(entry.name, NULL, 10);
    if (pid <= 0 || !is_descendant(pid, &own, &found))
      continue;
    has_child = has_child || (found.parent == own.pid && kill(pid, 0) == 0);
    has_group |= found.group == group;
    if (found.group != group)
      outsiders.pids[outsiders.count++] = pid;
    if (outsiders.count == COUNT_OF(outsiders.pids))
      signal_targets(&outsiders, signum);
  }
  os_fs_closedir(listing);
  if (has_group)
    (void)kill(-group, signum);
  signal_targets(&outsiders, signum);
  return error == UV_EOF || has_group ? has_child : error;
}
