/* The job object of a process's children, under rules of Windows that Wine lacks. */
#include "imports_win.h"

static bool has_joined; /* this process, to the library's job */

CHILD(do_nothing) {
  return 0;
}

static void run_child(void) {
  uv_process_t child;
  char **command = child_command("do_nothing", NULL);
  EXPECT_OK(
      uv_spawn(test_loop(), &child, &(uv_process_options_t){.file = command[0], .args = command}));
  uv_run(test_loop(), UV_RUN_DEFAULT);
  close_all(test_loop());
}

/* A job whose first member is a Store application takes no other kind. The first child is one. */
REPLACEMENT(BOOL, AssignProcessToJobObject, HANDLE object, HANDLE process) {
  static bool has_member, is_of_the_store;
  if (is_of_the_store) {
    SetLastError(ERROR_INVALID_PARAMETER);
    return FALSE;
  }
  is_of_the_store = !has_member && process != GetCurrentProcess();
  has_member = true;
  if (process == GetCurrentProcess())
    has_joined = true;
  else
    note("joined");
  return real_AssignProcessToJobObject(object, process);
}

TEST(a_store_application_as_the_first_child_keeps_no_other_out_of_the_job) {
  REPLACE(AssignProcessToJobObject);
  run_child();
  run_child();
  EXPECT_NOTES("joined joined");
}

enum {
  LIMIT = 1 << 30
};

/* The process starts in a job with a limit, and can see only its innermost job. */
REPLACEMENT(BOOL, QueryInformationJobObject, HANDLE object, JOBOBJECTINFOCLASS kind,
            JOBOBJECT_EXTENDED_LIMIT_INFORMATION *answer) {
  EXPECT(!object && kind == JobObjectExtendedLimitInformation);
  *answer = (JOBOBJECT_EXTENDED_LIMIT_INFORMATION){0};
  if (!has_joined) {
    answer->BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_JOB_MEMORY;
    answer->JobMemoryLimit = LIMIT;
  }
  return TRUE;
}

TEST(the_memory_limit_is_still_known_after_a_spawn) {
  REPLACE(QueryInformationJobObject);
  REPLACE(AssignProcessToJobObject);
  EXPECT_EQ(uv_get_constrained_memory(), LIMIT);
  run_child();
  EXPECT_EQ(uv_get_constrained_memory(), LIMIT);
}
