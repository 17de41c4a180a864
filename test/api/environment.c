/* Environment variables, and the process's folders. */
#include "probes.h"
#include "test.h"

#ifdef _WIN32
#  define HOME "USERPROFILE"
#  define SEPARATOR "\\"
#else
#  define HOME "HOME"
#  define SEPARATOR "/"
#endif

typedef int text_function(char *buffer, size_t *size);

static const char *answer_of(text_function *function) {
  static char text[8192];
  size_t size = sizeof text;
  EXPECT_OK(function(text, &size));
  EXPECT_EQ(size, strlen(text));
  return text;
}

static int get_sample(char *buffer, size_t *size) {
  return uv_os_getenv("XUV_SAMPLE", buffer, size);
}

static text_function *const text_functions[] = {uv_cwd, uv_os_homedir, uv_os_tmpdir,
                                                uv_os_gethostname, get_sample};

TEST_BARE(a_short_buffer_is_refused_with_the_size_that_fits) {
  EXPECT_OK(uv_os_setenv("XUV_SAMPLE", "value"));
  for (size_t i = 0; i < COUNT_OF(text_functions); i++) {
    const char *expected = answer_of(text_functions[i]);
    char text[8192];
    size_t size = strlen(expected);
    EXPECT_ERROR(text_functions[i](text, &size), UV_ENOBUFS);
    EXPECT_EQ(size, strlen(expected) + 1);
    EXPECT_OK(text_functions[i](text, &size));
    EXPECT_EQ(size, strlen(expected));
    EXPECT_STR(text, expected);
  }
}

TEST_BARE(a_missing_or_empty_buffer_is_invalid) {
  for (size_t i = 0; i <= COUNT_OF(text_functions); i++) {
    text_function *function = i < COUNT_OF(text_functions) ? text_functions[i] : uv_exepath;
    char text[8];
    size_t size = sizeof text, none = 0;
    EXPECT_ERROR(function(NULL, &size), UV_EINVAL);
    EXPECT_ERROR(function(text, NULL), UV_EINVAL);
    EXPECT_ERROR(function(text, &none), UV_EINVAL);
  }
}

TEST_BARE(a_variable_is_set_replaced_and_removed) {
  const char *values[] = {"first", "", "a=b c", "h\xC3\xA9llo \xF0\x9F\x8C\x8D"};
  for (size_t i = 0; i < COUNT_OF(values); i++) {
    EXPECT_OK(uv_os_setenv("XUV_SAMPLE", values[i]));
    EXPECT_STR(answer_of(get_sample), values[i]);
  }
  EXPECT_OK(uv_os_unsetenv("XUV_SAMPLE"));
  EXPECT_OK(uv_os_unsetenv("XUV_SAMPLE"));
  char text[8];
  size_t size = sizeof text;
  EXPECT_ERROR(get_sample(text, &size), UV_ENOENT);
  EXPECT_EQ(size, sizeof text);
}

TEST_BARE(a_long_value_is_kept_whole) {
  static char value[8000];
  memset(value, 'v', sizeof value - 1);
  EXPECT_OK(uv_os_setenv("XUV_SAMPLE", value));
  EXPECT_STR(answer_of(get_sample), value);
}

TEST_BARE(a_bad_name_or_value_is_invalid) {
  char text[8];
  size_t size = sizeof text;
  EXPECT_ERROR(uv_os_getenv(NULL, text, &size), UV_EINVAL);
  EXPECT_ERROR(uv_os_setenv(NULL, "value"), UV_EINVAL);
  EXPECT_ERROR(uv_os_setenv("XUV_SAMPLE", NULL), UV_EINVAL);
  EXPECT_ERROR(uv_os_setenv("", "value"), UV_EINVAL);
  EXPECT_ERROR(uv_os_setenv("a=b", "value"), UV_EINVAL);
  EXPECT_ERROR(uv_os_unsetenv(NULL), UV_EINVAL);
}

TEST_BARE(the_list_splits_each_variable_at_its_first_equals_sign) {
  EXPECT_OK(uv_os_setenv("XUV_SAMPLE_1", "a=b"));
  EXPECT_OK(uv_os_setenv("XUV_SAMPLE_2", ""));
  uv_env_item_t *items;
  int count;
  EXPECT_OK(uv_os_environ(&items, &count));
  for (int i = 0; i < count; i++) {
    EXPECT_GT(strlen(items[i].name), 0);
    if (strncmp(items[i].name, "XUV_SAMPLE_", 11) == 0)
      note("%s:%s", items[i].name, items[i].value);
  }
  uv_os_free_environ(items, count);
  EXPECT_NOTES("XUV_SAMPLE_1:a=b XUV_SAMPLE_2:");
}

TEST_BARE(home_comes_from_the_environment_and_else_from_the_account) {
  EXPECT_OK(uv_os_setenv(HOME, "somewhere"));
  EXPECT_STR(answer_of(uv_os_homedir), "somewhere");

  uv_passwd_t user;
  SKIP_IF(!has_account(), "this user has no account");
  EXPECT_OK(uv_os_get_passwd(&user));
  EXPECT_OK(uv_os_unsetenv(HOME));
  EXPECT_STR(answer_of(uv_os_homedir), user.homedir);
  uv_os_free_passwd(&user);
}

TEST_BARE(the_temporary_folder_has_no_trailing_separator) {
  const char *name = on_windows() ? "TMP" : "TMPDIR";
  EXPECT_OK(uv_os_setenv(name, on_windows() ? "C:\\scratch\\" : "/scratch/"));
  EXPECT_STR(answer_of(uv_os_tmpdir), on_windows() ? "C:\\scratch" : "/scratch");
  const char *root = on_windows() ? "C:\\" : "/";
  EXPECT_OK(uv_os_setenv(name, root));
  EXPECT_STR(answer_of(uv_os_tmpdir), root);
}

TEST_BARE(the_temporary_folder_comes_from_the_first_variable_that_is_set) {
  SKIP_IF(on_windows(), "these variables are Unix's");
  const char *names[] = {"TMPDIR", "TMP", "TEMP", "TEMPDIR"};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    EXPECT_OK(uv_os_setenv(names[i], names[i]));
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    EXPECT_STR(answer_of(uv_os_tmpdir), names[i]);
    EXPECT_OK(uv_os_unsetenv(names[i]));
  }
  EXPECT_STR(answer_of(uv_os_tmpdir), "/tmp");
}

TEST_BARE(changing_folder_moves_the_working_directory) {
  char start[8192];
  (void)snprintf(start, sizeof start, "%s", answer_of(uv_cwd));
  EXPECT_OK(uv_chdir(".." SEPARATOR));
  const char *parent = answer_of(uv_cwd);
  EXPECT_LT(strlen(parent), strlen(start));
  EXPECT_MEM(parent, start, strlen(parent));

  EXPECT_OK(uv_chdir(start));
  EXPECT_ERROR(uv_chdir("missing"), UV_ENOENT);
  EXPECT_STR(answer_of(uv_cwd), start);
}

TEST_BARE(the_executable_path_names_this_program) {
  EXPECT_STR(answer_of(uv_exepath), test_program());
}

TEST_BARE(the_executable_path_fills_a_short_buffer) {
  char text[4];
  for (size_t room = 1; room <= sizeof text; room++) {
    size_t size = room;
    EXPECT_OK(uv_exepath(text, &size));
    EXPECT_EQ(size, room - 1);
    EXPECT_EQ(strlen(text), size);
    EXPECT_MEM(text, test_program(), size);
  }
}
