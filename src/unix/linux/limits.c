/* How much memory and how many processors there are, for the machine and for this process. */
#include "system/system_unix.h"

#include "procfs.h"

#include <sched.h>
#include <sys/sysinfo.h>
#include <unistd.h>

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

static bool find_own_group(const char *controller, struct cgroup *group) {
  char *membership = NULL, *mounts = NULL;
  bool found = procfs_read("/proc/self/cgroup", &membership) == 0 &&
               procfs_read("/proc/self/mountinfo", &mounts) == 0 &&
               cgroup_locate(membership, mounts, controller, group);
  memory_free(membership);
  memory_free(mounts);
  return found;
}

uint64_t uv_get_constrained_memory(void) {
  struct cgroup group;
  uint64_t shared = find_own_group("memory", &group) ? cgroup_memory_limit(&group, 0).bytes : 0;
  uint64_t own = rlimit_memory();
  return own != 0 && (shared == 0 || own < shared) ? own : shared;
}

bool os_memory_headroom(uint64_t *bytes) {
  struct cgroup group;
  if (!find_own_group("memory", &group))
    return false;
  *bytes = cgroup_memory_limit(&group, uv_get_total_memory()).headroom;
  return *bytes != UINT64_MAX;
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
  *bytes = (size_t)resident * (size_t)sysconf(_SC_PAGESIZE);
  return 0;
}

long os_usable_cpus(void) {
  /* One cpu_set_t has 1,024 processors, and a kernel may be built for 8,192. */
  cpu_set_t allowed[8];
  long count = sched_getaffinity(0, sizeof allowed, allowed) == 0
                   ? CPU_COUNT_S(sizeof allowed, allowed)
                   : sysconf(_SC_NPROCESSORS_ONLN);

  struct cgroup group;
  uint64_t quota =
      count > 1 && find_own_group("cpu", &group) ? cgroup_cpu_limit(&group) : UINT64_MAX;
  return count > 1 && quota < (uint64_t)count ? (long)quota : count;
}
