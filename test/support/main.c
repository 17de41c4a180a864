/* Finds the tests and runs them, each in a process, a folder and a loop of its own. */
#include "host.h"
#include "test.h"

#include <check.h>
#include <setjmp.h>
#include <stdarg.h>

enum {
  DEFAULT_TIMEOUT = 60,
  MAX_WORDS = 256,
  SKIPS_SIZE = 4096,
  STATUS_SKIPPED = 77,
  STATUS_FAILED = 99
};

static struct test_entry *entries;
static const struct test_entry *current;
static char program[HOST_PATH_SIZE];
static char folder[HOST_PATH_SIZE];
static uv_loop_t fresh_loop, *current_loop = &fresh_loop;
static jmp_buf end_of_test;
static char *skips; /* the current test's SKIP lines, in memory that its forked process shares */
static int skipped_tests;
static bool forked_by_check;

void (*test_simulator)(void (*run)(uv_loop_t *loop));

void test_register(struct test_entry *entry) {
  struct test_entry **link = &entries;
  while (*link && (*link)->line <= entry->line)
    link = &(*link)->next;
  entry->next = *link;
  *link = entry;
}

static const struct test_entry *find_entry(const char *name, bool child) {
  for (const struct test_entry *entry = entries; entry; entry = entry->next)
    if (strcmp(entry->name, name) == 0 && (entry->child != NULL) == child)
      return entry;
  FAIL("there is no %s named %s", child ? "child" : "test", name);
}

static int timeout(void) {
  const char *text = getenv("TEST_TIMEOUT");
  return text ? (int)strtol(text, NULL, 10) : DEFAULT_TIMEOUT;
}

const char *test_program(void) {
  return program;
}

const char *test_folder(void) {
  return folder;
}

uv_loop_t *test_loop(void) {
  return current_loop;
}

char **child_command(const char *name, ...) {
  static char *words[MAX_WORDS];
  static char emulator[HOST_PATH_SIZE];
  const char *prefix = getenv("TEST_EMULATOR");
  size_t count = 0;
  (void)snprintf(emulator, sizeof emulator, "%s", prefix && !on_windows() ? prefix : "");
  for (char *word = strtok(emulator, " ;"); word; word = strtok(NULL, " ;"))
    words[count++] = word;
  words[count++] = program;
  words[count++] = "--child";
  words[count++] = (char *)name;

  va_list arguments;
  va_start(arguments, name);
  while ((words[count] = va_arg(arguments, char *)) != NULL)
    EXPECT_LT(++count, MAX_WORDS);
  va_end(arguments);
  return words;
}

bool test_skip_part(const char *reason) {
  if (current->child)
    FAIL("only a test can skip, not its child: %s", reason);
  size_t used = strlen(skips);
  if (!strstr(skips, reason))
    (void)snprintf(skips + used, SKIPS_SIZE - used, "SKIP %s: %s\n", current->name, reason);
  return true;
}

void test_skip(const char *reason) {
  test_skip_part(reason);
  longjmp(end_of_test, 1);
}

void test_fail(const char *file, int line, const char *format, ...) {
  char message[2048];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  (void)fflush(stdout);
  if (skips)
    *skips = '\0';
  if (forked_by_check)
    _ck_assert_failed(file, line, "failed", "%s", message);
  else
    (void)fprintf(stderr, "%s:%d: %s: %s\n", file, line, current ? current->name : "", message);
  (void)fflush(stderr);
  _Exit(STATUS_FAILED);
}

static void run_on(uv_loop_t *loop) {
  current->with_loop(current_loop = loop);
  EXPECT_OK(uv_loop_close(loop));
}

static void run_current(void) {
  host_prepare_process(timeout());
  EXPECT(host_enter_folder(folder));
  if (setjmp(end_of_test))
    return;
  if (current->bare) {
    current->bare();
  } else if (test_simulator) {
    test_simulator(run_on);
  } else {
    EXPECT_OK(uv_loop_init(&fresh_loop));
    run_on(&fresh_loop);
  }
}

static void start_test(void) {
  EXPECT(host_make_folder(folder));
}

static void finish_test(void) {
  (void)fputs(skips, stdout);
  (void)fflush(stdout);
  skipped_tests += *skips != '\0';
  *skips = '\0';
  host_enter_folder("/");
  host_remove_folder(folder);
}

static void run_forked(int iteration) {
  (void)iteration;
  current = find_entry(tcase_name(), false);
  forked_by_check = true;
  run_current();
}

static void run_spawned(int iteration) {
  (void)iteration;
  int status = host_run_alone(program, tcase_name());
  skipped_tests += status == STATUS_SKIPPED;
  if (status != STATUS_SKIPPED)
    ck_assert_int_eq(status, 0);
}

/* Check's own report would count a skipped test as passed. */
static int report(SRunner *runner, const char *title) {
  int failed = srunner_ntests_failed(runner);
  TestResult **failures = srunner_failures(runner);
  for (int i = 0; i < failed; i++)
    printf("FAIL %s: %s:%d: %s\n", tr_tcname(failures[i]), tr_lfile(failures[i]),
           tr_lno(failures[i]), tr_msg(failures[i]));
  free((void *)failures);
  int passed = srunner_ntests_run(runner) - failed - skipped_tests;
  printf("%s: %d passed, %d skipped, %d failed\n", title, passed, skipped_tests, failed);
  return failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_all(const char *title) {
  size_t count = 0;
  for (const struct test_entry *entry = entries; entry; entry = entry->next)
    count++;
  TTest *tests = calloc(count + 1, sizeof *tests);
  EXPECT(tests);
  Suite *suite = suite_create(title);
  SRunner *runner = srunner_create(suite);
  bool forks = srunner_fork_status(runner) == CK_FORK;

  TTest *test = tests;
  for (const struct test_entry *entry = entries; entry; entry = entry->next) {
    if (entry->child)
      continue;
    TCase *group = tcase_create(entry->name);
    *test = (TTest){entry->name, forks ? run_forked : run_spawned, title, entry->line};
    if (forks)
      tcase_add_unchecked_fixture(group, start_test, finish_test);
    tcase_set_timeout(group, timeout());
    tcase_add_test(group, test++);
    suite_add_tcase(suite, group);
  }

  srunner_run_all(runner, CK_SILENT);
  int status = report(runner, title);
  srunner_free(runner);
  free(tests);
  return status;
}

static const char *base_name(const char *path) {
  const char *slash = strrchr(path, on_windows() ? '\\' : '/');
  return slash ? slash + 1 : path;
}

int main(int argc, char **argv) {
  EXPECT(host_find_program(argv[0], program));
  if (argc >= 3 && strcmp(argv[1], "--child") == 0) {
    current = find_entry(argv[2], true);
    return current->child(argc - 3, argv + 3);
  }
  skips = host_shared_memory(SKIPS_SIZE);
  EXPECT(skips);
  if (argc == 1)
    return run_all(base_name(program));
  if (strcmp(argv[1], "--list") == 0) {
    for (const struct test_entry *entry = entries; entry; entry = entry->next)
      if (!entry->child)
        puts(entry->name);
    return EXIT_SUCCESS;
  }
  current = find_entry(argv[1], false);
  start_test();
  run_current();
  finish_test();
  return skipped_tests ? STATUS_SKIPPED : EXIT_SUCCESS;
}
