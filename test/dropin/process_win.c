/* What programs written for libuv expect of their process and its children on Windows. */
#include "imports_win.h"
#include "job.h"

#include <io.h>

static struct job job;

CHILD(set_event) {
  return !SetEvent(ULongToHandle(strtoul(argv[0], NULL, 10)));
}

TEST(a_child_can_use_an_inheritable_handle_by_its_number) {
  SECURITY_ATTRIBUTES inheritable = {sizeof inheritable, NULL, TRUE};
  HANDLE event = CreateEventW(&inheritable, TRUE, FALSE, NULL);
  char number[32];
  (void)snprintf(number, sizeof number, "%lu", HandleToULong(event));
  job_prepare(&job, child_command("set_event", number, NULL));
  job_run(&job);
  EXPECT_EQ(WaitForSingleObject(event, 0), WAIT_OBJECT_0);
}

CHILD(wait_for_input) {
  return getchar() != EOF;
}

static uv_loop_t other_loop;
static uv_process_t other_child;
static uv_pipe_t other_input;
static uv_thread_t other_thread;

static void spawn_other(void *command) {
  uv_stdio_container_t stdio = {UV_CREATE_PIPE | UV_READABLE_PIPE, {STREAM_OF(&other_input)}};
  uv_process_options_t options = {
      .file = *(char **)command, .args = command, .stdio_count = 1, .stdio = &stdio};
  EXPECT_OK(uv_spawn(&other_loop, &other_child, &options));
}

/* The first child's pipes are ready by now, and another thread is given time to start a second. */
REPLACEMENT(WCHAR *, GetEnvironmentStringsW, void) {
  static bool has_begun;
  if (!has_begun) {
    has_begun = true;
    EXPECT_OK(uv_thread_create(&other_thread, spawn_other, job.options.args));
    WaitForSingleObject(other_thread, 500);
  }
  return real_GetEnvironmentStringsW();
}

TEST(a_child_does_not_hold_the_pipes_of_one_that_another_thread_starts) {
  EXPECT_OK(uv_loop_init(&other_loop));
  EXPECT_OK(uv_pipe_init(&other_loop, &other_input, 0));
  REPLACE(GetEnvironmentStringsW);
  job_prepare(&job, child_command("wait_for_input", NULL));
  job_run(&job); /* which waits for the end of the output */
  EXPECT_OK(uv_thread_join(&other_thread));
  close_all(&other_loop);
  EXPECT_OK(uv_loop_close(&other_loop));
}

#ifdef _UCRT
TEST_BARE(the_program_gets_an_error_for_a_bad_descriptor_of_its_own) {
  _set_invalid_parameter_handler(NULL); /* as a program that MSVC built starts */
  EXPECT_OK(uv_loop_close(uv_default_loop()));
  EXPECT(_get_invalid_parameter_handler());
  EXPECT_EQ(_get_osfhandle(999), -1);
}
#endif
