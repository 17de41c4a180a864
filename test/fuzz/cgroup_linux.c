/* Finding a control group. The input is the membership, a NUL, and the mounts. */
#include "fuzz.h"
#include "linux/procfs.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *membership = fuzz_string(data, size);
  size_t split = SMALLER(strlen(membership) + 1, size);
  char *mounts = fuzz_string(data + split, size - split);

  struct cgroup *group = fuzz_allocate(sizeof *group);
  if (cgroup_locate(membership, mounts, "memory", group)) {
    REQUIRE(group->version == 1 || group->version == 2);
    while (cgroup_ascend(group))
      continue;
    REQUIRE(strlen(group->folder) == group->top);
  }

  uint64_t limit;
  const char *next = membership;
  while (cgroup_take_limit(&next, &limit))
    REQUIRE(limit == UINT64_MAX || limit < UINT64_C(1) << 62);
  free(group);
  free(mounts);
  free(membership);
  return 0;
}
