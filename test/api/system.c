/* What can be learned of the machine and the process. */
#include "probes.h"
#include "test.h"

#define MIB ((size_t)1 << 20)

static const uv_pid_t no_such_process = 0x7FFFFFF0;

TEST_BARE(each_cpu_has_a_model_and_times_that_only_grow) {
  uv_cpu_info_t *before, *after;
  int count, count_after;
  EXPECT_OK(uv_cpu_info(&before, &count));
  EXPECT_OK(uv_cpu_info(&after, &count_after));
  EXPECT_EQ(count_after, count);
  EXPECT_GE(uv_available_parallelism(), 1);
  EXPECT_LE(uv_available_parallelism(), count);
  for (int i = 0; i < count; i++) {
    EXPECT_GT(strlen(before[i].model), 0);
    EXPECT_GE(before[i].speed, 0);
    EXPECT_GT(before[i].cpu_times.user + before[i].cpu_times.sys + before[i].cpu_times.idle, 0);
    EXPECT_GE(after[i].cpu_times.user, before[i].cpu_times.user);
  }
  uv_free_cpu_info(before, count);
  uv_free_cpu_info(after, count);
}

TEST_BARE(the_machine_has_been_up_for_a_while_and_has_a_load) {
  double uptime, load[3] = {-1, -1, -1};
  EXPECT_OK(uv_uptime(&uptime));
  EXPECT(uptime > 0);
  uv_loadavg(load);
  for (int i = 0; i < 3; i++)
    EXPECT(on_windows() ? load[i] == 0 : load[i] >= 0);
}

TEST_BARE(memory_figures_are_within_the_total) {
  uint64_t total = uv_get_total_memory(), limit = uv_get_constrained_memory();
  EXPECT_GT(total, 16 * MIB);
  EXPECT_GT(uv_get_free_memory(), 0);
  EXPECT_LE(uv_get_free_memory(), total);
  EXPECT_GT(uv_get_available_memory(), 0);
  EXPECT_LE(uv_get_available_memory(), total);
  EXPECT(limit == 0 || limit > MIB);
}

TEST_BARE(touching_memory_raises_the_resident_size_and_its_peak) {
  SKIP_IF(under_qemu(), "the emulator's own memory is counted");
  size_t before, after, size = 32 * MIB;
  EXPECT_OK(uv_resident_set_memory(&before));
  volatile char *block = malloc(size);
  EXPECT(block != NULL);
  for (size_t i = 0; i < size; i += 1024)
    block[i] = 1;
  EXPECT_OK(uv_resident_set_memory(&after));
  uv_rusage_t usage;
  EXPECT_OK(uv_getrusage(&usage));
  free((void *)block);
  EXPECT_GE(after, before + size / 2);
  EXPECT_GE(usage.ru_maxrss, size / 2 / 1024);
  EXPECT_LT(usage.ru_maxrss, uv_get_total_memory() / 1024);
}

static int64_t microseconds_used(int (*measure)(uv_rusage_t *)) {
  uv_rusage_t usage;
#ifdef __NetBSD__
  SKIP_IF(measure == uv_getrusage_thread, "this system does not count by thread");
#endif
  EXPECT_OK(measure(&usage));
  EXPECT(usage.ru_utime.tv_usec < 1000000 && usage.ru_stime.tv_usec < 1000000);
  return ((int64_t)usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000 +
         usage.ru_utime.tv_usec + usage.ru_stime.tv_usec;
}

TEST_BARE(the_time_of_a_thread_counts_for_its_process) {
  int64_t start = microseconds_used(uv_getrusage);
  int64_t goal = microseconds_used(uv_getrusage_thread) + 60000;
  while (microseconds_used(uv_getrusage_thread) < goal)
    continue;
  EXPECT_GE(microseconds_used(uv_getrusage), start + 20000);
}

TEST_BARE(the_system_has_a_name_a_release_and_an_architecture) {
  uv_utsname_t names;
  EXPECT_OK(uv_os_uname(&names));
  EXPECT(*names.sysname && *names.release && *names.version && *names.machine);
  EXPECT_EQ(strcmp(names.sysname, "Windows_NT") == 0, on_windows());
  EXPECT_ERROR(uv_os_uname(NULL), UV_EINVAL);

  char host[UV_MAXHOSTNAMESIZE];
  size_t size = sizeof host;
  EXPECT_OK(uv_os_gethostname(host, &size));
}

TEST_BARE(loopback_is_an_internal_interface_with_its_mask) {
  uv_interface_address_t *addresses;
  int count;
  EXPECT_OK(uv_interface_addresses(&addresses, &count));
  for (int i = 0; i < count; i++) {
    const uv_interface_address_t *item = &addresses[i];
    int family = item->address.address4.sin_family;
    EXPECT(family == AF_INET || family == AF_INET6);
    EXPECT_EQ(item->netmask.netmask4.sin_family, family);
    EXPECT_GT(strlen(item->name), 0);
    if (family == AF_INET && memcmp(&item->address.address4.sin_addr, "\x7F\0\0\1", 4) == 0) {
      EXPECT_EQ(item->is_internal, 1);
      EXPECT_MEM(&item->netmask.netmask4.sin_addr, "\xFF\0\0\0", 4);
      EXPECT_MEM(item->phys_addr, "\0\0\0\0\0\0", 6);
      note("loopback");
    }
  }
  uv_free_interface_addresses(addresses, count);
  EXPECT_NOTES("loopback");
}

TEST_BARE(an_interface_index_has_a_name_and_a_zone) {
  char name[300], zone[UV_IF_NAMESIZE];
  size_t size = sizeof name;
  unsigned index = 1;
  while (uv_if_indextoname(index, name, &size) != 0)
    EXPECT_LT(++index, 100);
  EXPECT_EQ(size, strlen(name));
  EXPECT_ERROR(uv_if_indextoname(index, name, &size), UV_ENOBUFS);
  EXPECT_OK(uv_if_indextoname(index, name, &size));

  size = sizeof zone;
  EXPECT_OK(uv_if_indextoiid(index, zone, &size));
  if (on_windows())
    (void)snprintf(name, sizeof name, "%u", index);
  EXPECT_STR(zone, name);
  EXPECT_ERROR(uv_if_indextoiid(index, zone, &size), UV_ENOBUFS);
  EXPECT_EQ(size, strlen(name) + 1);
}

TEST_BARE(an_unknown_interface_index_is_an_error) {
  char name[UV_IF_NAMESIZE];
  size_t size = sizeof name;
  EXPECT_ERROR(uv_if_indextoname(999999, name, &size), on_windows() ? UV_ENOENT : UV_ENXIO);
  EXPECT_ERROR(uv_if_indextoname(1, NULL, &size), UV_EINVAL);
  EXPECT_ERROR(uv_if_indextoiid(1, name, NULL), UV_EINVAL);
}

TEST_BARE(the_user_has_a_name_and_a_home) {
  uv_passwd_t user;
  SKIP_IF(!has_account(), "this user has no account");
  EXPECT_OK(uv_os_get_passwd(&user));
  EXPECT(*user.username && *user.homedir);
  EXPECT_EQ(user.shell == NULL, on_windows());
  EXPECT_EQ(user.uid == (unsigned long)-1 && user.gid == (unsigned long)-1, on_windows());
  uv_os_free_passwd(&user);
  EXPECT(user.username == NULL && user.homedir == NULL && user.shell == NULL);
  uv_os_free_passwd(&user);
  uv_os_free_passwd(NULL);
  EXPECT_ERROR(uv_os_get_passwd(NULL), UV_EINVAL);
}

TEST_BARE(a_process_can_lower_its_priority) {
  int priority;
  SKIP_IF(niceness() > UV_PRIORITY_BELOW_NORMAL, "the priority is low already");
  EXPECT_OK(uv_os_getpriority(0, &priority));
  EXPECT_LE(priority, UV_PRIORITY_BELOW_NORMAL);
  EXPECT_OK(uv_os_setpriority(0, UV_PRIORITY_BELOW_NORMAL + 1));
  EXPECT_OK(uv_os_getpriority(uv_os_getpid(), &priority));
  EXPECT_EQ(priority, UV_PRIORITY_BELOW_NORMAL + (on_windows() ? 0 : 1));
  EXPECT_OK(uv_os_setpriority(uv_os_getpid(), UV_PRIORITY_LOW));
  EXPECT_OK(uv_os_getpriority(0, &priority));
  EXPECT_EQ(priority, UV_PRIORITY_LOW);
}

TEST_BARE(a_bad_priority_or_process_is_refused) {
  int priority;
  EXPECT_ERROR(uv_os_setpriority(0, UV_PRIORITY_HIGHEST - 1), UV_EINVAL);
  EXPECT_ERROR(uv_os_setpriority(0, UV_PRIORITY_LOW + 1), UV_EINVAL);
  EXPECT_ERROR(uv_os_getpriority(0, NULL), UV_EINVAL);
  EXPECT_ERROR(uv_os_getpriority(no_such_process, &priority), UV_ESRCH);
  EXPECT_ERROR(uv_os_setpriority(no_such_process, UV_PRIORITY_LOW), UV_ESRCH);
}

TEST_BARE(translating_an_error_leaves_our_own_codes_alone) {
  EXPECT_OK(uv_translate_sys_error(0));
  EXPECT_ERROR(uv_translate_sys_error(UV_EPIPE), UV_EPIPE);
  /* Both ENOENT and ERROR_FILE_NOT_FOUND. */
  EXPECT_ERROR(uv_translate_sys_error(2), UV_ENOENT);
}

TEST_BARE(a_missing_result_is_invalid) {
  DIFFERS("null-results");
  EXPECT_ERROR(uv_uptime(NULL), UV_EINVAL);
  EXPECT_ERROR(uv_getrusage(NULL), UV_EINVAL);
  EXPECT_ERROR(uv_resident_set_memory(NULL), UV_EINVAL);
  EXPECT_ERROR(uv_cpu_info(NULL, NULL), UV_EINVAL);
  EXPECT_ERROR(uv_interface_addresses(NULL, NULL), UV_EINVAL);
  EXPECT_ERROR(uv_os_environ(NULL, NULL), UV_EINVAL);
  EXPECT_ERROR(uv_set_process_title(NULL), UV_EINVAL);
}
