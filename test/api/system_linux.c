/* What Linux shows of a process: its title, and the processors and memory it may use. */
#include "namespaces.h"

#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

TEST_BARE(parallelism_follows_the_affinity_mask) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET((size_t)sched_getcpu(), &one);
  EXPECT_OK(sched_setaffinity(0, sizeof one, &one));
  EXPECT_EQ(uv_available_parallelism(), 1);
}

static void put(const char *path, const char *text) {
  FILE *file = fopen(path, "w");
  EXPECT(file != NULL && fputs(text, file) >= 0 && fclose(file) == 0);
}

TEST_BARE(available_memory_counts_a_groups_cache_but_not_more_than_the_machine_has) {
  DIFFERS("available-memory");
  SKIP_IF(under_sanitizer() || under_qemu(), "the tool has threads and memory of its own");
  enter_namespaces();
  EXPECT_OK(mount("none", "/proc", "tmpfs", 0, NULL));
  EXPECT_OK(mkdir("/proc/self", 0700));
  put("/proc/self/cgroup", "0::/\n");
  put("/proc/self/mountinfo", "1 1 0:1 / /proc rw - cgroup2 none rw\n");
  put("/proc/memory.max", "1073741824\n");
  put("/proc/memory.current", "1048576000\n");
  put("/proc/memory.stat", "inactive_file 943718400\n");
  put("/proc/meminfo", "MemTotal: 8000000 kB\nMemAvailable: 4000000 kB\n");
  EXPECT_EQ(uv_get_available_memory(), 924 << 20);
  put("/proc/meminfo", "MemTotal: 8000000 kB\nMemAvailable: 1024 kB\n");
  EXPECT_EQ(uv_get_available_memory(), 1 << 20);
}

TEST_BARE(available_memory_is_what_a_limit_on_the_process_leaves) {
  DIFFERS("available-memory");
  SKIP_IF(under_sanitizer() || under_qemu(), "the address space is not the program's to limit");
  static const int resources[] = {RLIMIT_AS, RLIMIT_DATA};
  for (size_t i = 0; i < COUNT_OF(resources); i++) {
    rlim_t bytes = (rlim_t)128 << 20 >> i;
    EXPECT_OK(setrlimit(resources[i], &(struct rlimit){bytes, bytes}));
    EXPECT_LT(uv_get_available_memory(), bytes);
    EXPECT_GT(uv_get_available_memory(), bytes / 2);
  }
}

/* The start of a file, up to a NUL. */
static const char *shown_in(const char *path) {
  static char text[8192];
  FILE *file = fopen(path, "r");
  EXPECT(file != NULL);
  text[fread(text, 1, sizeof text - 1, file)] = '\0';
  EXPECT_OK(fclose(file));
  return text;
}

/* Runs a CHILD whose environment is 600 bytes or so. */
static void run_child(const char *name) {
  SKIP_IF(under_qemu(), "the emulator has the command line");
  static char padding[600] = "PADDING=";
  memset(padding + 8, 'p', sizeof padding - 9);
  char *environment[] = {"FIRST=one", padding, NULL};
  char **command = child_command(name, NULL);
  pid_t child = fork();
  if (child == 0)
    _exit(execve(command[0], command, environment));
  int status;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

/* A CHILD's arguments follow the program, "--child" and its name. */
static void hand_over_arguments(int argc, char **argv) {
  static char **volatile kept;
  kept = uv_setup_args(argc + 3, argv - 3);
  EXPECT_STR(kept[1], "--child");
}

CHILD(short_title) {
  hand_over_arguments(argc, argv);
  EXPECT_OK(uv_set_process_title("worker number 12345"));
  EXPECT_STR(shown_in("/proc/self/cmdline"), "worker number 12345");
  EXPECT_STR(shown_in("/proc/self/comm"), "worker number 1\n");
  EXPECT_STR(shown_in("/proc/self/environ"), "FIRST=one");
  return 0;
}

TEST_BARE(the_title_replaces_the_command_line_and_the_name) {
  run_child("short_title");
}

CHILD(long_title) {
  hand_over_arguments(argc, argv);
  char title[500] = "";
  memset(title, 't', sizeof title - 1);
  EXPECT_OK(uv_set_process_title(title));
  EXPECT_STR(shown_in("/proc/self/cmdline"), title);
  EXPECT_STR(getenv("FIRST"), "one");
  EXPECT_EQ(strspn(getenv("PADDING"), "p"), 591);
  EXPECT_OK(uv_set_process_title("short"));
  EXPECT_STR(shown_in("/proc/self/cmdline"), "short");
  return 0;
}

TEST_BARE(a_title_may_outgrow_the_command_line) {
  DIFFERS("title-whole");
  run_child("long_title");
}

TEST_BARE(a_processor_has_a_speed_if_the_kernel_lists_one) {
  DIFFERS("cpu-speed");
  char line[256];
  bool listed = false;
  FILE *file = fopen("/proc/cpuinfo", "r");
  EXPECT(file != NULL);
  while (!listed && fgets(line, sizeof line, file))
    listed = strncmp(line, "cpu MHz", 7) == 0;
  EXPECT_OK(fclose(file));
  SKIP_IF(!listed, "the kernel lists no speed");
  uv_cpu_info_t *cpus;
  int count;
  EXPECT_OK(uv_cpu_info(&cpus, &count));
  EXPECT_GT(cpus[0].speed, 0);
  uv_free_cpu_info(cpus, count);
}
