/* The limits that control groups put on memory and processors. Ancestors' limits apply too. */
#include "procfs.h"

#include "base/memory.h"

#include <stdio.h>

bool cgroup_find_own(const char *controller, struct cgroup *group) {
  char *membership = NULL, *mounts = NULL;
  bool found = procfs_read("/proc/self/cgroup", &membership) == 0 &&
               procfs_read("/proc/self/mountinfo", &mounts) == 0 &&
               cgroup_locate(membership, mounts, controller, group);
  memory_free(membership);
  memory_free(mounts);
  return found;
}

static bool read_file(const struct cgroup *group, const char *file, char *text, size_t size) {
  char path[CGROUP_PATH_SIZE + 32];
  return snprintf(path, sizeof path, "%s/%s", group->folder, file) >= 0 &&
         procfs_read_short(path, text, size) == 0;
}

/* Reads the `count` numbers of one of the group's files. */
static bool read_limits(const struct cgroup *group, const char *file, uint64_t *limits, int count) {
  char text[64];
  if (!read_file(group, file, text, sizeof text))
    return false;
  const char *next = text;
  for (int i = 0; i < count; i++) {
    if (!cgroup_take_limit(&next, &limits[i]))
      return false;
  }
  return true;
}

/* A group is charged for caches too, which the kernel drops when it needs the room. They count as
 * they do in MemAvailable. Shared memory and locked pages are on neither list of file pages. */
static uint64_t without_caches(const struct cgroup *group, uint64_t used) {
  static const char *const versions[][4] = {
      {"total_inactive_file", "total_active_file"},
      {"inactive_file", "active_file", "slab_reclaimable"},
  };
  char text[8192];
  if (!read_file(group, "memory.stat", text, sizeof text))
    return used;
  for (const char *const *name = versions[group->version - 1]; *name; name++) {
    uint64_t cached = procfs_parse_counter(text, *name);
    used -= SMALLER(cached, used);
  }
  return used;
}

struct memory_limit cgroup_memory_limit(struct cgroup *group, uint64_t ceiling) {
  static const struct memory_files {
    const char *hard, *soft, *used;
  } versions[] = {
      {"memory.limit_in_bytes", "memory.soft_limit_in_bytes", "memory.usage_in_bytes"},
      {"memory.max", "memory.high", "memory.current"},
  };
  const struct memory_files *files = &versions[group->version - 1];

  struct memory_limit tightest = {UINT64_MAX, UINT64_MAX};
  bool is_controlled = false;
  do {
    uint64_t limit, soft, used;
    if (!read_limits(group, files->hard, &limit, 1))
      continue;
    is_controlled = true;
    if (read_limits(group, files->soft, &soft, 1) && soft > 0)
      limit = SMALLER(limit, soft);
    tightest.bytes = SMALLER(tightest.bytes, limit);
    if (limit >= ceiling || !read_limits(group, files->used, &used, 1))
      continue;
    used = without_caches(group, used);
    tightest.headroom = SMALLER(tightest.headroom, limit - SMALLER(used, limit));
  } while (cgroup_ascend(group));

  if (!is_controlled)
    tightest.bytes = 0;
  return tightest;
}

uint64_t cgroup_cpu_limit(struct cgroup *group) {
  enum {
    QUOTA,
    PERIOD
  };
  uint64_t tightest = UINT64_MAX;
  do {
    uint64_t share[2];
    bool is_known = group->version == 2
                        ? read_limits(group, "cpu.max", share, 2)
                        : read_limits(group, "cpu.cfs_quota_us", &share[QUOTA], 1) &&
                              read_limits(group, "cpu.cfs_period_us", &share[PERIOD], 1);
    if (is_known && share[QUOTA] != UINT64_MAX && share[PERIOD] > 0)
      tightest = SMALLER(tightest, share[QUOTA] / share[PERIOD]);
  } while (cgroup_ascend(group));
  return tightest;
}
