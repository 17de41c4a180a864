/* How much memory there is, for the machine and for this process. */
#include "system/system_unix.h"

#include "procfs.h"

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

uint64_t uv_get_available_memory(void) {
  struct cgroup group;
  uint64_t headroom = UINT64_MAX;
  if (cgroup_find_own("memory", &group))
    headroom = cgroup_memory_limit(&group, uv_get_total_memory()).headroom;
  return headroom != UINT64_MAX ? headroom : uv_get_free_memory();
}

int os_resident_memory(size_t *bytes) {
  char text[256];
  int error = procfs_read_short("/proc/self/statm", text, sizeof text);
  if (error)
    return error;

  const char *next = text;
  uint64_t mapped, resident;
  if (!procfs_take_number(&next, &mapped) || !procfs_take_number(&next, &resident))
    return UV_EINVAL;
  *bytes = (size_t)bytes_in_pages(resident);
  return 0;
}
