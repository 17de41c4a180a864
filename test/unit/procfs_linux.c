/* The parsers of /proc, and the limits of control groups in trees that the tests make. */
#include "linux/procfs.h"
#include "test.h"

#include <sys/stat.h>

TEST_BARE(a_number_must_fit_in_64_bits) {
  uint64_t number;
  const char *text = " \t18446744073709551615 18446744073709551616";
  EXPECT(procfs_take_number(&text, &number) && number == UINT64_MAX);
  EXPECT(!procfs_take_number(&text, &number));
  text = "-1";
  EXPECT(!procfs_take_number(&text, &number));
}

TEST_BARE(memory_is_found_by_its_whole_name) {
  const char *text = "SwapMemTotal: 1 kB\nMemTotalHigh: 2 kB\nMemTotal:   3 kB\nHuge: "
                     "18446744073709551615 kB";
  uint64_t bytes;
  EXPECT(procfs_parse_memory(text, "MemTotal", &bytes));
  EXPECT_EQ(bytes, 3072);
  EXPECT(!procfs_parse_memory(text, "MemAvailable", &bytes));
  EXPECT(!procfs_parse_memory(text, "Huge", &bytes));
}

TEST_BARE(cpu_times_skip_the_sum_and_offline_processors) {
  const char *text =
      "cpu  9 9 9 9 9 9 9\ncpu0 1 2 3 4 5 6 7\ncpu2 10 20 30 40 50 60\ncpu3 1 2\n3 4";
  uint64_t number;
  struct uv_cpu_times_s ticks;
  while (procfs_take_cpu_times(&text, &number, &ticks))
    note("%d:%d,%d,%d,%d,%d", (int)number, (int)ticks.user, (int)ticks.nice, (int)ticks.sys,
         (int)ticks.idle, (int)ticks.irq);
  EXPECT_NOTES("0:1,2,3,4,6 2:10,20,30,40,60");
}

TEST_BARE(each_processor_gets_its_own_description) {
  const char *text =
      "processor\t: 0\ncpu family\t: 6\nmodel name\t: Fast One\ncpu MHz\t: 2445.4\n\n"
      "processor\t: 2\nCPU part\t: 0xd0c\n\n"
      "processor\t: 3\ncpu\t\t: POWER9\n\n"
      "processor\t: 4\nCPU part\t: 0x123\n";
  for (uint64_t number = 0; number <= 4; number++) {
    struct cpu_description cpu;
    procfs_take_cpu_description(&text, number, &cpu);
    note("%s@%d", cpu.model, cpu.megahertz);
  }
  EXPECT_NOTES("Fast One@2445 @0 Neoverse-N1@0 POWER9@0 @0");
}

#define UNIFIED "30 2 0:5 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n"
#define HYBRID                                                                                     \
  "31 2 0:6 / /cg/cpuset rw - cgroup cgroup rw,cpuset\n"                                           \
  "32 2 0:7 / /cg/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n"                                 \
  "33 2 0:8 /box /cg/my\\040memory ro master:1 - cgroup cgroup rw,memory\n"                        \
  "34 2 0:9 / /cg/unified rw - cgroup2 none rw\n"

static const char *folders_of(const char *membership, const char *mounts, const char *controller) {
  struct cgroup group;
  EXPECT_NOTES(notes());
  if (cgroup_locate(membership, mounts, controller, &group)) {
    note("v%d", group.version);
    do
      note("%s", group.folder);
    while (cgroup_ascend(&group));
  }
  return notes();
}

TEST_BARE(a_group_and_its_ancestors_are_found_under_their_mount) {
  EXPECT_STR(folders_of("0::/a:1/b\n", UNIFIED, "cpu"),
             "v2 /sys/fs/cgroup/a:1/b /sys/fs/cgroup/a:1 /sys/fs/cgroup");
  EXPECT_STR(folders_of("0::/\n", UNIFIED, "cpu"), "v2 /sys/fs/cgroup");
  EXPECT_STR(folders_of("3:cpuset:/x\n2:cpu,cpuacct:/y\n0::/z\n", HYBRID, "cpu"),
             "v1 /cg/cpu,cpuacct/y /cg/cpu,cpuacct");
  EXPECT_STR(folders_of("3:cpuset:/x\n0::/z\n", HYBRID, "cpu"), "v2 /cg/unified/z /cg/unified");
}

TEST_BARE(a_container_sees_only_its_part_of_the_hierarchy) {
  EXPECT_STR(folders_of("4:memory:/box\n", HYBRID, "memory"), "v1 /cg/my memory");
  EXPECT_STR(folders_of("4:memory:/box/in\n", HYBRID, "memory"),
             "v1 /cg/my memory/in /cg/my memory");
  EXPECT_STR(folders_of("4:memory:/boxer\n", HYBRID, "memory"), "");
  EXPECT_STR(folders_of("0::/../other\n", UNIFIED, "memory"), "");
  EXPECT_STR(folders_of("0::/\n", "", "memory"), "");
}

static void put(const char *path, const char *text) {
  FILE *file = fopen(path, "w");
  EXPECT(file != NULL && fputs(text, file) >= 0 && fclose(file) == 0);
}

/* The group "inner" of a hierarchy that is mounted on the working directory. */
static struct cgroup *inner_group(int version) {
  static struct cgroup group;
  (void)mkdir("inner", 0700);
  group = (struct cgroup){.version = version, .folder = "./inner", .top = 1};
  return &group;
}

TEST_BARE(memory_is_bound_by_the_tightest_of_a_group_and_its_ancestors) {
  EXPECT_EQ(cgroup_memory_limit(inner_group(2), 9000).bytes, 0);
  put("inner/memory.max", "max\n");
  put("inner/memory.high", "max\n");
  put("inner/memory.current", "100\n");
  struct memory_limit limit = cgroup_memory_limit(inner_group(2), 9000);
  EXPECT(limit.bytes == UINT64_MAX && limit.headroom == UINT64_MAX);

  put("inner/memory.high", "1000\n");
  put("memory.max", "2000\n");
  put("memory.current", "1700\n");
  limit = cgroup_memory_limit(inner_group(2), 9000);
  EXPECT(limit.bytes == 1000 && limit.headroom == 300);

  put("inner/memory.current", "1100\n");
  EXPECT_EQ(cgroup_memory_limit(inner_group(2), 9000).headroom, 0);
  EXPECT_EQ(cgroup_memory_limit(inner_group(2), 500).headroom, UINT64_MAX);
}

TEST_BARE(the_first_version_writes_no_limit_as_a_huge_one) {
  inner_group(1);
  put("inner/memory.limit_in_bytes", "9223372036854771712\n");
  put("inner/memory.usage_in_bytes", "96\n");
  EXPECT_EQ(cgroup_memory_limit(inner_group(1), 9000).bytes, UINT64_MAX);
  put("inner/memory.soft_limit_in_bytes", "4096\n");
  struct memory_limit limit = cgroup_memory_limit(inner_group(1), 9000);
  EXPECT(limit.bytes == 4096 && limit.headroom == 4000);
}

TEST_BARE(caches_that_can_be_dropped_count_as_available) {
  inner_group(2);
  put("inner/memory.max", "1024\n");
  put("inner/memory.current", "1000\n");
  put("inner/memory.stat", "anon 50\nfile 930\nshmem 30\ninactive_file 600\nactive_file 300\n"
                           "slab_reclaimable 7\nslab_unreclaimable 13\n");
  EXPECT_EQ(cgroup_memory_limit(inner_group(2), 9000).headroom, 931);
  put("memory.max", "2000\n");
  put("memory.current", "2000\n");
  put("memory.stat", "inactive_file_more 1\ninactive_file 910\n");
  EXPECT_EQ(cgroup_memory_limit(inner_group(2), 9000).headroom, 910);

  put("inner/memory.limit_in_bytes", "1024\n");
  put("inner/memory.usage_in_bytes", "1000\n");
  put("inner/memory.stat", "inactive_file 1\ntotal_inactive_file 600\ntotal_active_file 300\n");
  EXPECT_EQ(cgroup_memory_limit(inner_group(1), 9000).headroom, 924);
  put("inner/memory.usage_in_bytes", "800\n"); /* the two files are not read at one moment */
  EXPECT_EQ(cgroup_memory_limit(inner_group(1), 9000).headroom, 1024);
}

TEST_BARE(a_cpu_quota_counts_whole_processors) {
  EXPECT_EQ(cgroup_cpu_limit(inner_group(2)), UINT64_MAX);
  put("inner/cpu.max", "max 100000\n");
  EXPECT_EQ(cgroup_cpu_limit(inner_group(2)), UINT64_MAX);
  put("cpu.max", "250000 100000\n");
  EXPECT_EQ(cgroup_cpu_limit(inner_group(2)), 2);
  put("inner/cpu.max", "5 0\n");
  EXPECT_EQ(cgroup_cpu_limit(inner_group(2)), 2);

  put("inner/cpu.cfs_quota_us", "-1\n");
  put("inner/cpu.cfs_period_us", "50000\n");
  EXPECT_EQ(cgroup_cpu_limit(inner_group(1)), UINT64_MAX);
  put("inner/cpu.cfs_quota_us", "150000\n");
  EXPECT_EQ(cgroup_cpu_limit(inner_group(1)), 3);
}
