/* How much memory there is, for the machine and for this process. */
#include "system/system_unix.h"

#include "procfs.h"

#include <sys/resource.h>
#include <sys/sysinfo.h>

/* Containers may substitute /proc/meminfo, so it goes before sysinfo. */
static bool read_meminfo(const char *name, uint64_t *bytes) {
  char text[8192];
  return procfs_read_short("/proc/meminfo", text, sizeof text) == 0 &&
         procfs_parse_memory(text, name, bytes);
}

uint64_t uv_get_free_memory(void) {
  uint64_t bytes;
  if (read_meminfo("MemAvailable", &bytes))
    return bytes;
  struct sysinfo machine;
  return sysinfo(&machine) == 0 ? (uint64_t)machine.freeram * machine.mem_unit : 0;
}

uint64_t uv_get_total_memory(void) {
  uint64_t bytes;
  if (read_meminfo("MemTotal", &bytes))
    return bytes;
  struct sysinfo machine;
  return sysinfo(&machine) == 0 ? (uint64_t)machine.totalram * machine.mem_unit : 0;
}

uint64_t uv_get_constrained_memory(void) {
  struct cgroup group;
  uint64_t shared = cgroup_find_own("memory", &group) ? cgroup_memory_limit(&group, 0).bytes : 0;
  uint64_t own = rlimit_memory();
  return own != 0 && (shared == 0 || own < shared) ? own : shared;
}

/* The columns of /proc/self/statm, which count pages. */
enum column {
  COLUMN_MAPPED = 0,
  COLUMN_RESIDENT = 1,
  COLUMN_DATA = 5
};

static int read_own_size(enum column column, uint64_t *bytes) {
  char text[256];
  int error = procfs_read_short("/proc/self/statm", text, sizeof text);
  if (error)
    return error;
  const char *next = text;
  uint64_t pages = 0;
  for (unsigned i = 0; i <= column; i++)
    if (!procfs_take_number(&next, &pages))
      return UV_EINVAL;
  *bytes = bytes_in_pages(pages);
  return 0;
}

static uint64_t left_under(int resource, enum column column) {
  struct rlimit limit;
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
    return UINT64_MAX;
  uint64_t used = 0;
  (void)read_own_size(column, &used);
  return limit.rlim_cur - SMALLER(used, limit.rlim_cur);
}

uint64_t os_memory_headroom(void) {
  struct cgroup group;
  uint64_t shared = cgroup_find_own("memory", &group)
                        ? cgroup_memory_limit(&group, uv_get_total_memory()).headroom
                        : UINT64_MAX;
  uint64_t addresses = left_under(RLIMIT_AS, COLUMN_MAPPED);
  uint64_t data = left_under(RLIMIT_DATA, COLUMN_DATA);
  return SMALLER(shared, SMALLER(addresses, data));
}

int os_resident_memory(size_t *bytes) {
  uint64_t resident;
  int error = read_own_size(COLUMN_RESIDENT, &resident);
  if (!error)
    *bytes = (size_t)resident;
  return error;
}
