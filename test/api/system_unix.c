/* System information, compared with what the C library says. */
#include "systems.h"
#include "test.h"

#include <grp.h>
#include <pwd.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/utsname.h>
#include <unistd.h>

extern char **environ; /* NOLINT(readability-redundant-declaration) */

static const uv_uid_t no_such_id = 1234567;

TEST_BARE(ids_names_and_descriptors_are_the_systems) {
  EXPECT_EQ(uv_os_getpid(), getpid());
  EXPECT_EQ(uv_os_getppid(), getppid());
  EXPECT_EQ(uv_get_osfhandle(7), 7);
  EXPECT_EQ(uv_open_osfhandle(7), 7);

  struct utsname expected;
  uv_utsname_t names;
  EXPECT_GE(uname(&expected), 0);
  EXPECT_OK(uv_os_uname(&names));
  EXPECT_STR(names.sysname, expected.sysname);
  EXPECT_STR(names.release, expected.release);
  EXPECT_STR(names.version, expected.version);
  EXPECT_STR(names.machine, expected.machine);
}

TEST_BARE(a_user_is_found_by_id) {
  const struct passwd *expected = getpwuid(0);
  EXPECT(expected != NULL);
  uv_passwd_t user;
  EXPECT_OK(uv_os_get_passwd2(&user, 0));
  EXPECT_STR(user.username, expected->pw_name);
  EXPECT_STR(user.shell, expected->pw_shell);
  EXPECT_STR(user.homedir, expected->pw_dir);
  EXPECT_EQ(user.uid, 0);
  EXPECT_EQ(user.gid, expected->pw_gid);
  uv_os_free_passwd(&user);
  EXPECT_ERROR(uv_os_get_passwd2(&user, no_such_id), UV_ENOENT);
  EXPECT_ERROR(uv_os_get_passwd2(NULL, 0), UV_EINVAL);
}

static void expect_group(const struct group *expected) {
  uv_group_t group;
  EXPECT_OK(uv_os_get_group(&group, expected->gr_gid));
  EXPECT_STR(group.groupname, expected->gr_name);
  EXPECT_EQ(group.gid, expected->gr_gid);
  size_t count = 0;
  for (; expected->gr_mem[count] != NULL; count++)
    EXPECT_STR(group.members[count], expected->gr_mem[count]);
  EXPECT(group.members[count] == NULL);
  uv_os_free_group(&group);
  EXPECT(group.groupname == NULL && group.members == NULL);
}

TEST_BARE(a_group_is_found_with_its_members) {
  for (gid_t id = 0; id < 200; id++) {
    const struct group *expected = getgrgid(id);
    if (expected != NULL)
      expect_group(expected);
  }
  uv_group_t group;
  EXPECT_ERROR(uv_os_get_group(&group, no_such_id), UV_ENOENT);
  EXPECT_ERROR(uv_os_get_group(NULL, 0), UV_EINVAL);
  uv_os_free_group(NULL);
}

TEST_BARE(a_deep_working_directory_is_measured) {
  char name[201] = "", path[4096];
  memset(name, 'd', sizeof name - 1);
  for (int depth = 0; depth < 4; depth++) {
    EXPECT_OK(mkdir(name, 0700));
    EXPECT_OK(uv_chdir(name));
  }
  size_t size = 1;
  EXPECT_ERROR(uv_cwd(path, &size), UV_ENOBUFS);
  EXPECT_EQ(size, strlen(test_folder()) + 4 * sizeof name + 1);
  EXPECT_OK(uv_cwd(path, &size));
}

TEST_BARE(a_removed_working_directory_has_no_path) {
  EXPECT_OK(mkdir("gone", 0700));
  EXPECT_OK(uv_chdir("gone"));
  EXPECT_OK(rmdir("../gone"));
  char path[4096];
  size_t size = sizeof path;
  EXPECT_ERROR(uv_cwd(path, &size), UV_ENOENT);
}

TEST_BARE(a_resource_limit_constrains_memory) {
  SKIP_IF(under_sanitizer() || under_qemu(), "the address space is not the program's to limit");
  SKIP_IF(on_macos(), "macOS refuses a limit below what it has mapped");
  const rlim_t bytes = 256 << 20;
  struct rlimit limit = {bytes, bytes};
  EXPECT_OK(setrlimit(RLIMIT_DATA, &limit));
  EXPECT_EQ(uv_get_constrained_memory(), bytes);
}

static void ignore(int signum) {
  (void)signum;
}

TEST_BARE(signals_do_not_cut_a_sleep_short) {
  struct sigaction action = {.sa_handler = ignore};
  struct itimerval often = {{0, 2000}, {0, 2000}}, never = {{0, 0}, {0, 0}};
  EXPECT_OK(sigaction(SIGALRM, &action, NULL));
  EXPECT_OK(setitimer(ITIMER_REAL, &often, NULL));
  uint64_t start = uv_hrtime();
  uv_sleep(30);
  EXPECT_GE(uv_hrtime() - start, 30000000);
  EXPECT_OK(setitimer(ITIMER_REAL, &never, NULL));
}

TEST_BARE(a_variable_may_have_an_empty_name) {
  static char *entries[] = {"=a=b", NULL};
  char **before = environ;
  uv_env_item_t *items;
  int count;
  environ = entries;
  EXPECT_OK(uv_os_environ(&items, &count));
  environ = before;
  EXPECT_EQ(count, 1);
  EXPECT_STR(items[0].name, "");
  EXPECT_STR(items[0].value, "a=b");
  uv_os_free_environ(items, count);
}

TEST_BARE(an_empty_or_cleared_environment_is_a_null_list) {
  DIFFERS("empty-environment");
  static char *no_entries[] = {NULL};
  char **environments[] = {no_entries, NULL};
  char **before = environ;
  for (size_t i = 0; i < COUNT_OF(environments); i++) {
    uv_env_item_t stale;
    uv_env_item_t *items = &stale;
    int count = 1;
    environ = environments[i];
    int error = uv_os_environ(&items, &count);
    environ = before;
    EXPECT_OK(error);
    EXPECT(items == NULL && count == 0);
    uv_os_free_environ(items, count);
  }
}

TEST_BARE(the_size_asked_for_is_the_size_needed) {
  DIFFERS("exact-sizes");
  char folder[3];
  size_t size = sizeof folder;
  EXPECT_OK(uv_os_setenv("TMPDIR", "/a/"));
  EXPECT_OK(uv_os_tmpdir(folder, &size));
  EXPECT_STR(folder, "/a");
}
