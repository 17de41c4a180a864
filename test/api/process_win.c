/* Child processes on Windows: command lines, the search, batch files, handles and jobs. */
#include "console_win.h"
#include "job.h"

#include <direct.h>
#include <io.h>
#include <shellapi.h>
#include <wchar.h>

static struct job job;

static void print_wide(const WCHAR *wide) {
  char text[8192];
  char *start = text;
  EXPECT_OK(uv_utf16_to_wtf8(wide, -1, &start, &(size_t){sizeof text - 1}));
  (void)_setmode(1, _O_BINARY);
  printf("[%s]", text);
}

CHILD(print_arguments) {
  int count;
  WCHAR **words = CommandLineToArgvW(GetCommandLineW(), &count);
  EXPECT_EQ(count, argc + 3);
  for (int i = 3; i < count; i++)
    print_wide(words[i]);
  return 0;
}

CHILD(print_environment) {
  for (WCHAR *text = GetEnvironmentStringsW(); *text; text += wcslen(text) + 1)
    print_wide(text);
  return 0;
}

CHILD(print_program) {
  printf("%s", test_program());
  return 0;
}

CHILD(exit_with) {
  ExitProcess(strtoul(argv[0], NULL, 0));
}

CHILD(wait_for_input) {
  return getchar() != EOF;
}

CHILD(wait_for_ever) {
  Sleep(60000);
  return 1;
}

static void write_file(const char *name, const char *text) {
  FILE *file = fopen(name, "w");
  EXPECT(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

/* Command lines */

TEST(any_text_arrives_as_it_was_given) {
  static const char *const pieces[] = {" ",    "\t", "\n", "\"", "\"\"",     "\\",
                                       "\\\\", "^",  "%",  "a",  "\xc3\xa9", "\xf0\x9f\x98\x80"};
  static char words[200][32];
  static char expected[sizeof words];
  char **command = child_command("print_arguments", NULL);
  uint32_t random = 1;
  for (size_t i = 0; i < COUNT_OF(words); i++) {
    for (size_t length = 0; length < i % 7; length++) {
      random = random * 1664525 + 1013904223;
      size_t end = strlen(words[i]);
      (void)snprintf(words[i] + end, 32 - end, "%s", pieces[(random >> 16) % COUNT_OF(pieces)]);
    }
    command[3 + i] = words[i];
    size_t end = strlen(expected);
    (void)snprintf(expected + end, sizeof expected - end, "[%.31s]", words[i]);
  }
  command[3 + COUNT_OF(words)] = NULL;
  job_prepare(&job, command);
  EXPECT_STR(job_run(&job), expected);
}

TEST(verbatim_arguments_are_only_joined) {
  job_prepare(&job, child_command("print_arguments", "a b", "\"c", "d\"", NULL));
  job.options.args[0] = "name";
  job.options.flags = UV_PROCESS_WINDOWS_VERBATIM_ARGUMENTS;
  EXPECT_STR(job_run(&job), "[a][b][c d]");
}

TEST(a_line_that_cannot_be_made_is_refused) {
  static char long_word[40000];
  memset(long_word, 'x', sizeof long_word - 1);
  job_prepare(&job, child_command("print_arguments", long_word, NULL));
  EXPECT_ERROR(job_refusal(&job), UV_ENAMETOOLONG);
  job_prepare(&job, child_command("print_arguments", "\xff", NULL));
  EXPECT_ERROR(job_refusal(&job), UV_EINVAL);
}

/* Batch files */

static void prepare_script(const char *name, char *argument) {
  static char *command[3];
  command[0] = (char *)name;
  command[1] = argument;
  job_prepare(&job, command);
}

TEST(a_batch_file_gets_its_arguments) {
  EXPECT_OK(_mkdir("a (b) c"));
  write_file("a (b) c\\show.cmd", "@echo [%~1][%~2][%~3][%~4]\n");
  job_prepare(&job, (char *[]){"a (b) c/show.cmd", "plain", "two words", "", "x=1,2;3", NULL});
  EXPECT_STR(job_run(&job), "[plain][two words][][x=1,2;3]\r\n");
}

TEST(an_argument_never_becomes_a_command_through_a_batch_file) {
  DIFFERS("spawn-batch-arguments");
  static const char *const names[] = {"run.bat", "RUN.BAT", ".\\run.bat. .", "run.cmd "};
  static char *const arguments[] = {"\"&echo", "a&b", "a|b", "a>b", "%OS%", "!OS!", "a\nb", "^"};
  write_file("run.bat", "@echo %~1\n");
  write_file("run.cmd", "@echo %~1\n");
  for (size_t i = 0; i < COUNT_OF(names) * COUNT_OF(arguments); i++) {
    prepare_script(names[i % COUNT_OF(names)], arguments[i / COUNT_OF(names)]);
    EXPECT_ERROR(job_refusal(&job), UV_EINVAL);
  }
  prepare_script("run.bat", "a&b");
  job.options.flags = UV_PROCESS_WINDOWS_VERBATIM_ARGUMENTS;
  EXPECT_ERROR(job_refusal(&job), UV_EINVAL);
}

TEST(a_batch_file_is_not_found_by_a_bare_name) {
  write_file("run.bat", "@echo\n");
  prepare_script("run", NULL);
  EXPECT_ERROR(job_refusal(&job), UV_ENOENT);
}

/* The search */

static void install(const char *path) {
  EXPECT(CopyFileA(test_program(), path, TRUE));
}

static void prepare_search(const char *file) {
  job_prepare(&job, child_command("print_program", NULL));
  job.options.file = file;
}

/* The path of the program that ran, below the test's folder. */
static const char *found(void) {
  const char *path = strstr(job_run(&job), strrchr(test_folder(), '\\'));
  EXPECT(path);
  return strchr(path + 1, '\\') + 1;
}

TEST(the_search_follows_the_path_of_the_child) {
  char *environment[] = {"Path=missing;;\"semi;colon\";late", NULL};
  EXPECT(_mkdir("semi;colon") == 0 && _mkdir("late") == 0 && _mkdir("tool.exe") == 0);
  install("semi;colon\\tool.exe");
  install("late\\tool.exe");
  prepare_search("tool");
  EXPECT_ERROR(job_refusal(&job), UV_ENOENT);
  prepare_search("tool");
  job.options.env = environment;
  EXPECT_STR(found(), "semi;colon\\tool.exe");

  EXPECT_OK(uv_os_setenv("PATH", "late"));
  prepare_search("tool");
  job.options.env = environment + 1;
  EXPECT_STR(found(), "late\\tool.exe");
}

TEST(the_folder_of_the_child_comes_first_unless_that_is_turned_off) {
  EXPECT(_mkdir("inner") == 0 && _mkdir("inner\\bin") == 0);
  install("inner\\tool.exe");
  install("inner\\bin\\tool.exe");
  EXPECT_OK(uv_os_setenv("PATH", "bin"));
  EXPECT_OK(uv_os_unsetenv("NoDefaultCurrentDirectoryInExePath"));
  prepare_search("tool");
  job.options.cwd = "inner";
  EXPECT_STR(found(), "inner\\tool.exe");
  EXPECT_OK(uv_os_setenv("NoDefaultCurrentDirectoryInExePath", "1"));
  prepare_search("tool");
  job.options.cwd = "inner";
  EXPECT_STR(found(), "inner\\bin\\tool.exe");
}

TEST(a_path_may_lack_its_drive_or_its_root) {
  char path[MAX_PATH];
  EXPECT_OK(_mkdir("inner"));
  install("inner\\tool.exe");
  (void)snprintf(path, sizeof path, "%s/inner/tool", test_folder() + 2);
  prepare_search(path);
  EXPECT_STR(found(), "inner\\tool.exe");
  (void)snprintf(path, sizeof path, "%.2stool", test_folder());
  prepare_search(path);
  job.options.cwd = "inner";
  EXPECT_STR(found(), "inner\\tool.exe");
}

TEST(a_name_without_an_extension_is_taken_as_it_is_only_when_asked) {
  install("tool");
  prepare_search("./tool");
  EXPECT_ERROR(job_refusal(&job), UV_ENOENT);
  install("tool.com");
  install("tool.exe");
  prepare_search("./tool");
  EXPECT_STR(found(), "tool.com");
  prepare_search("./tool");
  job.options.flags = UV_PROCESS_WINDOWS_FILE_PATH_EXACT_NAME;
  EXPECT_STR(found(), "tool");
}

TEST(a_folder_with_a_long_path_is_entered_by_its_short_one) {
  char path[512] = ".";
  uv_fs_t request;
  for (size_t end = 1; end < MAX_PATH; end = strlen(path)) {
    (void)snprintf(path + end, sizeof path - end, "/%0100d", 0);
    EXPECT_OK(uv_fs_mkdir(NULL, &request, path, 0700, NULL));
    uv_fs_req_cleanup(&request);
  }
  WCHAR whole[1024] = L"\\\\?\\", brief[MAX_PATH];
  WCHAR wide[COUNT_OF(path)];
  uv_wtf8_to_utf16(path, wide, strlen(path) + 1);
  EXPECT(GetFullPathNameW(wide, COUNT_OF(whole) - 4, whole + 4, NULL));
  SKIP_IF(GetShortPathNameW(whole, brief, MAX_PATH) >= MAX_PATH, "this volume has no short names");
  job_prepare(&job, child_command("exit_with", "0", NULL));
  job.options.cwd = path;
  job_run(&job);
}

TEST(a_file_that_is_no_program_is_refused) {
  write_file("text.exe", "This is only text, though it is long enough to hold a header.\n");
  prepare_search("text");
  EXPECT_ERROR(job_refusal(&job), UV_EFTYPE);
}

/* The environment */

TEST(a_given_environment_is_sorted_and_gets_what_windows_needs) {
  char *environment[] = {"zz_b=2", "ZZ_C=3", "no value", "zz_A=1", "ZZ_a=again", "temp=mine", NULL};
  job_prepare(&job, child_command("print_environment", NULL));
  job.options.env = environment;
  EXPECT(strstr(job_run(&job), "[zz_A=1][zz_b=2][ZZ_C=3]"));
  EXPECT(!strstr(job.text, "no value") && !strstr(job.text, "again"));
  EXPECT(strstr(_strlwr(job.text), "[systemroot="));
  EXPECT(strstr(job.text, "[temp=mine]") && !strstr(strstr(job.text, "[temp=") + 1, "[temp="));
}

/* Handles */

CHILD(set_event) {
  SetEvent((HANDLE)(uintptr_t)strtoull(argv[0], NULL, 10));
  return 0;
}

TEST(a_child_gets_no_handle_but_its_stdio) {
  DIFFERS("spawn-only-stdio");
  SECURITY_ATTRIBUTES inheritable = {sizeof inheritable, NULL, TRUE};
  HANDLE event = CreateEventW(&inheritable, TRUE, FALSE, NULL);
  char number[32];
  (void)snprintf(number, sizeof number, "%u", (unsigned)(uintptr_t)event);
  job_prepare(&job, child_command("set_event", number, NULL));
  job_run(&job);
  EXPECT_EQ(WaitForSingleObject(event, 0), WAIT_TIMEOUT);
}

/* Wine does not count handles for us. */
static int count_handles(void) {
  int count = 0;
  DWORD flags;
  for (uintptr_t value = 4; value < 1024; value += 4)
    count += GetHandleInformation((HANDLE)value, &flags) != 0;
  return count;
}

TEST(spawning_leaves_no_handle_open) {
  int before = 0;
  for (int round = 0; round < 2; round++) {
    before = count_handles();
    job_prepare(&job, child_command("exit_with", "0", NULL));
    job_run(&job);
    prepare_search("no-such-program");
    job_refusal(&job);
  }
  EXPECT_LE(count_handles(), before);
}

static int is_inheritable(int fd) {
  DWORD flags;
  EXPECT(GetHandleInformation(uv_get_osfhandle(fd), &flags));
  return flags & HANDLE_FLAG_INHERIT;
}

CHILD(disable_inheritance) {
  EXPECT(is_inheritable(1) && is_inheritable(4));
  EXPECT_EQ(uv_guess_handle(3), UV_UNKNOWN_HANDLE);
  uv_disable_stdio_inheritance();
  return is_inheritable(0) || is_inheritable(1) || is_inheritable(2) || is_inheritable(4);
}

TEST(a_child_can_keep_its_descriptors_from_its_own_children) {
  job_prepare(&job, child_command("disable_inheritance", NULL));
  job_inherit(&job, 4, _open("NUL", _O_RDONLY));
  job_run(&job);
}

/* Flags */

CHILD(print_showing) {
  STARTUPINFOW startup;
  DWORD sharers[8];
  GetStartupInfoW(&startup);
  DWORD count = GetConsoleProcessList(sharers, COUNT_OF(sharers));
  printf("%s %s", startup.wShowWindow == SW_HIDE ? "hidden" : "shown",
         count > 1 ? "shared" : "apart");
  return 0;
}

static const char *showing_with(unsigned flags, uv_file third) {
  job_prepare(&job, child_command("print_showing", NULL));
  job_inherit(&job, 2, third);
  job.options.flags = flags;
  return job_run(&job);
}

TEST(flags_hide_the_window_or_the_console) {
  uv_file screen = uv_open_osfhandle(enter_new_console().screen);
  uv_file nothing = _open("NUL", _O_WRONLY);
  EXPECT_STR(showing_with(0, nothing), "shown shared");
  EXPECT_STR(showing_with(UV_PROCESS_WINDOWS_HIDE_GUI, nothing), "hidden shared");
  EXPECT_STR(showing_with(UV_PROCESS_DETACHED, nothing), "shown apart");
  EXPECT_STR(showing_with(UV_PROCESS_WINDOWS_HIDE, screen), "hidden shared");
  DIFFERS("spawn-hide-console");
  EXPECT_STR(showing_with(UV_PROCESS_WINDOWS_HIDE_CONSOLE, nothing), "shown apart");
}

TEST(the_user_cannot_be_changed) {
  for (unsigned flag = UV_PROCESS_SETUID; flag <= UV_PROCESS_SETGID; flag++) {
    job_prepare(&job, child_command("exit_with", "0", NULL));
    job.options.flags = flag;
    EXPECT_ERROR(job_refusal(&job), UV_ENOTSUP);
  }
}

/* Ends */

CHILD(start_two_and_wait) {
  static uv_process_t children[2];
  char **command = child_command("wait_for_ever", NULL);
  uv_process_options_t options = {.file = command[0], .args = command};
  EXPECT_OK(uv_spawn(uv_default_loop(), &children[0], &options));
  options.flags = UV_PROCESS_DETACHED;
  EXPECT_OK(uv_spawn(uv_default_loop(), &children[1], &options));
  printf("%d %d.", children[0].pid, children[1].pid);
  (void)fflush(stdout);
  return getchar() != EOF;
}

TEST(a_child_ends_with_its_parent_unless_it_is_detached) {
  char *rest;
  job_prepare(&job, child_command("start_two_and_wait", NULL));
  EXPECT_OK(job_start(&job));
  RUN_UNTIL(loop, strchr(job.text, '.'));
  HANDLE tied = OpenProcess(SYNCHRONIZE, FALSE, strtoul(job.text, &rest, 10));
  int detached = (int)strtol(rest, NULL, 10);
  EXPECT_EQ(WaitForSingleObject(tied, 0), WAIT_TIMEOUT);
  EXPECT_OK(uv_process_kill(&job.process, SIGKILL));
  job_finish(&job);
  EXPECT_EQ(WaitForSingleObject(tied, INFINITE), WAIT_OBJECT_0);
  EXPECT_OK(uv_kill(detached, SIGTERM));
}

TEST(the_status_has_all_32_bits) {
  job_prepare(&job, child_command("exit_with", "0xC0000005", NULL));
  EXPECT_OK(job_start(&job));
  job_finish(&job);
  EXPECT_EQ(job.status, 0xC0000005);
}

TEST(a_child_that_has_ended_unnoticed_cannot_be_killed) {
  job_prepare(&job, child_command("exit_with", "259", NULL)); /* STILL_ACTIVE */
  EXPECT_OK(job_start(&job));
  WaitForSingleObject(OpenProcess(SYNCHRONIZE, FALSE, (DWORD)job.process.pid), INFINITE);
  EXPECT_ERROR(uv_kill(job.process.pid, 0), UV_ESRCH);
  EXPECT_ERROR(uv_process_kill(&job.process, SIGTERM), UV_ESRCH);
  job_finish(&job);
  EXPECT(job.status == 259 && job.signal == 0);
}

TEST(only_signals_that_end_a_process_can_be_sent) {
  job_prepare(&job, child_command("wait_for_input", NULL));
  EXPECT_OK(job_start(&job));
  EXPECT_OK(uv_kill(0, 0));
  EXPECT_ERROR(uv_kill(-4, 0), UV_ESRCH);
  EXPECT_ERROR(uv_process_kill(&job.process, SIGHUP), UV_ENOSYS);
  EXPECT_OK(uv_process_kill(&job.process, SIGINT));
  job_finish(&job);
  EXPECT(job.status == 1 && job.signal == SIGINT);
}
