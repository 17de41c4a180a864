/* Child processes, as every system has them. */
#include "job.h"

#include <signal.h>

static struct job job;

static void put(uv_file fd, const char *text) {
  uv_fs_t request;
  uv_buf_t buffer = uv_buf_init((char *)text, (unsigned)strlen(text));
  EXPECT_EQ(uv_fs_write(NULL, &request, fd, &buffer, 1, -1, NULL), buffer.len);
  uv_fs_req_cleanup(&request);
}

CHILD(exit_with) {
  return (int)strtol(argv[0], NULL, 10);
}

CHILD(copy_input) {
  for (int byte; (byte = getchar()) != EOF;)
    put(1, (char[]){(char)byte, 0});
  return 0;
}

CHILD(print_arguments) {
  for (int i = 0; i < argc; i++)
    printf("[%s]", argv[i]);
  return 0;
}

CHILD(print_variables) {
  for (int i = 0; i < argc; i++) {
    char value[256] = "unset";
    (void)uv_os_getenv(argv[i], value, &(size_t){sizeof value});
    printf("[%s]", value);
  }
  return 0;
}

CHILD(print_folder) {
  char path[4096];
  EXPECT_OK(uv_cwd(path, &(size_t){sizeof path}));
  put(1, path);
  return 0;
}

CHILD(print_ids) {
  printf("%d %d", (int)uv_os_getpid(), (int)uv_os_getppid());
  return 0;
}

CHILD(greet) {
  for (int i = 0; i < argc; i++)
    put((uv_file)strtol(argv[i], NULL, 10), argv[i]);
  return 0;
}

TEST(the_exit_callback_gets_the_status) {
  job_prepare(&job, child_command("exit_with", "42", NULL));
  EXPECT_OK(job_start(&job));
  EXPECT_EQ(job.exits, 0);
  job_finish(&job);
  EXPECT_EQ(job.status, 42);
  EXPECT_EQ(job.signal, 0);
}

TEST(a_process_is_active_until_it_exits) {
  job_prepare(&job, child_command("exit_with", "0", NULL));
  job.options.stdio_count = 0;
  job.options.exit_cb = NULL;
  EXPECT_OK(job_start(&job));
  EXPECT_EQ(uv_handle_get_type(HANDLE_OF(&job.process)), UV_PROCESS);
  EXPECT(uv_is_active(HANDLE_OF(&job.process)));
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT(!uv_is_active(HANDLE_OF(&job.process)));
  EXPECT_ERROR(uv_process_kill(&job.process, 0), UV_ESRCH);
  close_all(loop);
}

TEST(an_unreferenced_process_lets_the_loop_end) {
  job_prepare(&job, child_command("copy_input", NULL));
  job.options.stdio_count = 1;
  EXPECT_OK(job_start(&job));
  uv_unref(HANDLE_OF(&job.process));
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT_EQ(job.exits, 0);
  uv_ref(HANDLE_OF(&job.process));
  job_finish(&job);
}

TEST(the_handle_has_the_id_of_our_child) {
  char expected[64];
  job_prepare(&job, child_command("print_ids", NULL));
  job_run(&job);
  EXPECT_EQ(uv_process_get_pid(&job.process), job.process.pid);
  (void)snprintf(expected, sizeof expected, "%d %d", job.process.pid, (int)uv_os_getpid());
  EXPECT_STR(job.text, expected);
}

TEST(pipes_carry_input_and_output) {
  job_prepare(&job, child_command("copy_input", NULL));
  EXPECT_OK(job_start(&job));
  EXPECT(uv_is_writable(STREAM_OF(&job.input)) && !uv_is_readable(STREAM_OF(&job.input)));
  EXPECT(uv_is_readable(STREAM_OF(&job.output)) && !uv_is_writable(STREAM_OF(&job.output)));
  job_send(&job, "there and back");
  job_finish(&job);
  EXPECT_STR(job.text, "there and back");
}

TEST(a_pipe_may_be_duplex_and_beyond_the_standard_three) {
  job_prepare(&job, child_command("greet", "4", NULL));
  job.stdio[4] = job.stdio[1];
  job.stdio[4].flags |= UV_READABLE_PIPE;
  job.stdio[1].flags = UV_IGNORE;
  job.options.stdio_count = 5;
  EXPECT_OK(job_start(&job));
  EXPECT(uv_is_writable(STREAM_OF(&job.output)));
  job_finish(&job);
  EXPECT_STR(job.text, "4");
}

TEST(ignored_input_is_empty) {
  job_prepare(&job, child_command("copy_input", NULL));
  job.stdio[0].flags = UV_IGNORE;
  EXPECT_STR(job_run(&job), "");
}

TEST(ignored_output_can_be_written) {
  job_prepare(&job, child_command("greet", "1", "2", NULL));
  job.options.stdio_count = 0;
  EXPECT_STR(job_run(&job), "");
}

TEST(one_file_may_fill_several_slots) {
  uv_fs_t request;
  char text[8] = "";
  uv_buf_t buffer = uv_buf_init(text, sizeof text - 1);
  uv_file file = uv_fs_open(NULL, &request, "out", UV_FS_O_CREAT | UV_FS_O_RDWR, 0600, NULL);
  uv_fs_req_cleanup(&request);
  job_prepare(&job, child_command("greet", "1", "2", "3", NULL));
  for (int slot = 1; slot <= 3; slot++)
    job_inherit(&job, slot, file);
  job_run(&job);
  EXPECT_EQ(uv_fs_read(NULL, &request, file, &buffer, 1, 0, NULL), 3);
  EXPECT_STR(text, "123");
  EXPECT_OK(uv_fs_close(NULL, &request, file, NULL));
}

TEST(a_stream_joins_two_children) {
  static struct job first;
  job_prepare(&job, child_command("copy_input", NULL));
  EXPECT_OK(job_start(&job));
  job_prepare(&first, child_command("greet", "1", NULL));
  first.stdio[1].flags = UV_INHERIT_STREAM;
  first.stdio[1].data.stream = STREAM_OF(&job.input);
  job_run(&first);
  job_finish(&job);
  EXPECT_STR(job.text, "1");
}

TEST(arguments_arrive_as_they_were_given) {
  job_prepare(&job, child_command("print_arguments", "", "a b", "\"", "c\\", "d e\\", "\\\"f",
                                  "&|%PATH%$x", "\t", NULL));
  EXPECT_STR(job_run(&job), "[][a b][\"][c\\][d e\\][\\\"f][&|%PATH%$x][\t]");
}

TEST(the_environment_is_inherited) {
  EXPECT_OK(uv_os_setenv("OURS", "yes"));
  job_prepare(&job, child_command("print_variables", "OURS", NULL));
  EXPECT_STR(job_run(&job), "[yes]");
}

TEST(a_given_environment_replaces_ours) {
  char *environment[] = {"Z=last=one", "A=caf\xc3\xa9", "PATH=/usr/bin:/bin", NULL};
  EXPECT_OK(uv_os_setenv("OURS", "yes"));
  job_prepare(&job, child_command("print_variables", "OURS", "A", "Z", NULL));
  job.options.env = environment;
  EXPECT_STR(job_run(&job), "[unset][caf\xc3\xa9][last=one]");
}

TEST(the_child_starts_in_the_given_folder) {
  uv_fs_t request;
  EXPECT_OK(uv_fs_mkdir(NULL, &request, "inner", 0700, NULL));
  uv_fs_req_cleanup(&request);
  job_prepare(&job, child_command("print_folder", NULL));
  job.options.cwd = "inner";
  job_run(&job);
  EXPECT_STR(job.text + job.length - strlen("inner"), "inner");
}

TEST(flags_for_windows_are_accepted_everywhere) {
  job_prepare(&job, child_command("greet", "1", NULL));
  job.options.flags = UV_PROCESS_WINDOWS_HIDE | UV_PROCESS_WINDOWS_HIDE_CONSOLE |
                      UV_PROCESS_WINDOWS_HIDE_GUI | UV_PROCESS_WINDOWS_FILE_PATH_EXACT_NAME;
  EXPECT_STR(job_run(&job), "1");
}

TEST(a_missing_program_is_an_error_of_the_call) {
  job_prepare(&job, (char *[]){"no-such-program", NULL});
  EXPECT_ERROR(job_refusal(&job), UV_ENOENT);
  EXPECT_EQ(job.process.pid, 0);
  job_prepare(&job, (char *[]){"", NULL});
  EXPECT_LT(job_refusal(&job), 0);
}

TEST(the_pipes_of_a_program_that_did_not_start_are_at_their_end) {
  job_prepare(&job, (char *[]){"no-such-program", NULL});
  EXPECT_ERROR(job_start(&job), UV_ENOENT);
  EXPECT(uv_is_readable(STREAM_OF(&job.output)));
  job_listen(&job);
  RUN_UNTIL(loop, job.end_of_output);
  EXPECT_ERROR(job.end_of_output, UV_EOF);
  close_all(loop);
}

TEST(a_missing_folder_is_an_error_of_the_call) {
  job_prepare(&job, child_command("exit_with", "0", NULL));
  job.options.cwd = "nowhere";
  EXPECT_ERROR(job_refusal(&job), UV_ENOENT);
}

TEST(a_created_pipe_needs_a_pipe_handle) {
  uv_tcp_t tcp;
  EXPECT_OK(uv_tcp_init(loop, &tcp));
  job_prepare(&job, child_command("exit_with", "0", NULL));
  job.stdio[1].data.stream = STREAM_OF(&tcp);
  EXPECT_ERROR(job_refusal(&job), UV_EINVAL);
}

TEST(a_slot_has_one_kind) {
  job_prepare(&job, child_command("exit_with", "0", NULL));
  job.stdio[1].flags = UV_CREATE_PIPE | UV_INHERIT_FD;
  EXPECT_ERROR(job_refusal(&job), UV_EINVAL);
}

TEST(an_inherited_descriptor_must_be_open) {
  job_prepare(&job, child_command("exit_with", "0", NULL));
  job_inherit(&job, 3, 999);
  EXPECT_ERROR(job_refusal(&job), UV_EBADF);
}

TEST(an_inherited_stream_must_be_open) {
  job_prepare(&job, child_command("exit_with", "0", NULL));
  job.stdio[1].flags = UV_INHERIT_STREAM;
  EXPECT_ERROR(job_refusal(&job), UV_EINVAL);
}

TEST(a_pipe_in_use_is_refused_before_anything_starts) {
  DIFFERS("spawn-checks-first");
  job_prepare(&job, child_command("exit_with", "0", NULL));
  job.stdio[1] = job.stdio[0];
  EXPECT_ERROR(job_refusal(&job), UV_EBUSY);
  job_prepare(&job, child_command("exit_with", "0", NULL));
  job.options.file = NULL;
  EXPECT_ERROR(job_refusal(&job), UV_EINVAL);
}

TEST(a_killed_child_reports_the_signal) {
  job_prepare(&job, child_command("copy_input", NULL));
  EXPECT_OK(job_start(&job));
  EXPECT_OK(uv_process_kill(&job.process, 0));
  EXPECT_ERROR(uv_process_kill(&job.process, 9999), UV_EINVAL);
  EXPECT_OK(uv_process_kill(&job.process, SIGTERM));
  RUN_UNTIL(loop, job.exits);
  job_finish(&job);
  EXPECT_EQ(job.signal, SIGTERM);
  EXPECT_EQ(job.status, on_windows() ? 1 : 0);
}

TEST(a_process_can_be_killed_by_its_id) {
  job_prepare(&job, child_command("copy_input", NULL));
  EXPECT_OK(job_start(&job));
  EXPECT_OK(uv_kill(job.process.pid, 0));
  EXPECT_OK(uv_kill(job.process.pid, SIGKILL));
  RUN_UNTIL(loop, job.exits);
  EXPECT_ERROR(uv_kill(job.process.pid, 0), UV_ESRCH);
  job_finish(&job);
  EXPECT(job.signal || job.status);
}

TEST(closing_the_handle_leaves_the_child_running_and_unreported) {
  job_prepare(&job, child_command("copy_input", NULL));
  EXPECT_OK(job_start(&job));
  CLOSE(&job.process, NULL);
  job_send(&job, "alive");
  CLOSE(&job.input, NULL);
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT_STR(job.text, "alive");
  EXPECT_EQ(job.exits, 0);
  close_all(loop);
}

enum {
  CROWD = 12
};
static uv_process_t crowd[CROWD];

static void spawn_crowd(uv_loop_t *loop, uv_exit_cb cb) {
  for (int i = 0; i < CROWD; i++) {
    char status[16];
    (void)snprintf(status, sizeof status, "%d", i);
    char **command = child_command("exit_with", status, NULL);
    uv_process_options_t options = {.exit_cb = cb, .file = command[0], .args = command};
    EXPECT_OK(uv_spawn(loop, &crowd[i], &options));
  }
}

static void close_own_handle(uv_process_t *process, int64_t status, int signal) {
  EXPECT_EQ(status, process - crowd);
  EXPECT_EQ(signal, 0);
  EXPECT(!uv_is_active(HANDLE_OF(process)));
  CLOSE(process, NULL);
}

TEST(each_of_many_children_gets_its_own_status) {
  spawn_crowd(loop, close_own_handle);
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
}

static void close_every_handle(uv_process_t *process, int64_t status, int signal) {
  (void)process, (void)status, (void)signal;
  note("exit");
  for (int i = 0; i < CROWD; i++)
    CLOSE(&crowd[i], NULL);
}

TEST(an_exit_callback_may_close_the_handles_of_other_ended_children) {
  DIFFERS("no-exit-after-close");
  spawn_crowd(loop, close_every_handle);
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT_NOTES("exit");
}
