/* System information that is particular to Windows. */
#include "test.h"

TEST_BARE(system_errors_are_translated) {
  EXPECT_ERROR(uv_translate_sys_error(ERROR_ACCESS_DENIED), UV_EPERM);
  EXPECT_ERROR(uv_translate_sys_error(ERROR_SHARING_VIOLATION), UV_EBUSY);
  EXPECT_ERROR(uv_translate_sys_error(ERROR_BROKEN_PIPE), UV_EOF);
  EXPECT_ERROR(uv_translate_sys_error(ERROR_BUFFER_OVERFLOW), UV_ENAMETOOLONG);
  EXPECT_ERROR(uv_translate_sys_error(WSAEACCES), UV_EACCES);
  EXPECT_ERROR(uv_translate_sys_error(WSAECONNRESET), UV_ECONNRESET);
  EXPECT_ERROR(uv_translate_sys_error(123456), UV_UNKNOWN);
}

TEST_BARE(a_lone_surrogate_survives_the_environment) {
  EXPECT_OK(uv_os_setenv("XUV_SAMPLE", "a\xED\xA0\x80z"));
  WCHAR wide[8];
  EXPECT_EQ(GetEnvironmentVariableW(L"XUV_SAMPLE", wide, 8), 3);
  EXPECT_EQ(wide[1], 0xD800);
  char text[8];
  size_t size = sizeof text;
  EXPECT_OK(uv_os_getenv("xuv_sample", text, &size));
  EXPECT_STR(text, "a\xED\xA0\x80z");
}

TEST_BARE(malformed_text_is_invalid) {
  EXPECT_ERROR(uv_os_setenv("XUV_SAMPLE", "\xFF"), UV_EINVAL);
  EXPECT_ERROR(uv_chdir("\xFF"), UV_EINVAL);
  EXPECT_ERROR(uv_set_process_title("\xFF"), UV_EINVAL);
}

TEST_BARE(changing_folder_is_remembered_for_the_drive) {
  EXPECT_OK(uv_chdir("c:/windows"));
  char text[MAX_PATH];
  size_t size = sizeof text;
  EXPECT_OK(uv_os_getenv("=C:", text, &size));
  EXPECT_EQ(_stricmp(text, "C:\\windows"), 0);
  EXPECT_OK(uv_chdir("C:\\"));
  size = sizeof text;
  EXPECT_OK(uv_cwd(text, &size));
  EXPECT_STR(text, "C:\\");
}

TEST_BARE(the_process_knows_its_id_and_its_parents) {
  EXPECT_EQ(uv_os_getpid(), GetCurrentProcessId());
  EXPECT_NE(uv_os_getppid(), uv_os_getpid());
  EXPECT_GE(uv_os_getppid(), 0);
}

TEST_BARE(accounts_have_no_numbers) {
  uv_passwd_t user;
  uv_group_t group;
  EXPECT_ERROR(uv_os_get_passwd2(&user, 0), UV_ENOTSUP);
  EXPECT_ERROR(uv_os_get_group(&group, 0), UV_ENOTSUP);
  EXPECT_ERROR(uv_os_get_passwd2(NULL, 0), UV_ENOTSUP);
  EXPECT_ERROR(uv_os_get_group(NULL, 0), UV_ENOTSUP);
}

TEST_BARE(an_empty_profile_variable_names_no_home) {
  char text[MAX_PATH];
  EXPECT_OK(uv_os_setenv("USERPROFILE", ""));
  EXPECT_ERROR(uv_os_homedir(text, &(size_t){sizeof text}), UV_ENOENT);
}

static void do_nothing(void *unused) {
  (void)unused;
}

TEST_BARE(a_joined_thread_has_no_priority) {
  uv_thread_t thread;
  EXPECT_OK(uv_thread_create(&thread, do_nothing, NULL));
  EXPECT_OK(uv_thread_join(&thread));
  EXPECT_ERROR(uv_thread_getpriority(thread, &(int){0}), UV_ESRCH);
  EXPECT_ERROR(uv_thread_setpriority(thread, UV_THREAD_PRIORITY_NORMAL), UV_ESRCH);
}
