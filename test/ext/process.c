/* Children on a pseudo-terminal, and watching for the exit of a process. */
#include "events.h"
#include "job.h"

#include <signal.h>
#include <xuv.h>

static struct job job;
static xuv_pty_options_t pty;

/* Wine gives a child on a pseudo-console no standard handles, so there it opens its own. */
static FILE *standard(FILE *usual, const char *device) {
  FILE *file = under_wine() && fileno(usual) < 0 ? fopen(device, "r+") : usual;
  EXPECT(file);
  return file;
}

static void say(const char *text) {
  FILE *output = standard(stdout, "CONOUT$");
  EXPECT(fprintf(output, "<%s>\n", text) > 0 && fflush(output) == 0);
}

static const char *read_line(void) {
  static char line[64];
  EXPECT(fgets(line, sizeof line, standard(stdin, "CONIN$")));
  line[strcspn(line, "\r\n")] = '\0';
  return line;
}

/* Terminals */

static void prepare(char **command) {
  job_prepare(&job, command);
  memset(job.stdio, 0, sizeof job.stdio);
  pty = (xuv_pty_options_t){&job.input, &job.output, 100, 30};
}

static int spawn(void) {
  return xuv_spawn_pty(test_loop(), &job.process, &job.options, &pty);
}

static void start(char **command) {
  prepare(command);
  EXPECT_OK(spawn());
  job_listen(&job);
}

/* ConPTY redraws a screen, so the text comes among escapes, which may also stand for spaces. */
static void await_text(const char *text) {
  RUN_UNTIL(test_loop(), strstr(job.text, text) || job.end_of_output);
  if (!strstr(job.text, text))
    FAIL("no \"%s\" in \"%s\"", text, job.text);
}

static int refusal(void) {
  int error = spawn();
  EXPECT(!uv_is_active(HANDLE_OF(&job.process)));
  close_all(test_loop());
  EXPECT(uv_is_closing(HANDLE_OF(&job.process)));
  return error;
}

CHILD(check_terminal) {
  for (int fd = 0; fd <= 2; fd++)
    EXPECT_EQ(uv_guess_handle(fd), UV_TTY);
  say("output");
  (void)fputs("errors\n", stderr);
  return 7;
}

TEST(the_standard_descriptors_are_the_terminal) {
  SKIP_IF(under_wine(), "Wine gives a child on a pseudo-console no standard handles");
  start(child_command("check_terminal", NULL));
  EXPECT(uv_is_writable(STREAM_OF(&job.input)) && !uv_is_readable(STREAM_OF(&job.input)));
  EXPECT(uv_is_readable(STREAM_OF(&job.output)) && !uv_is_writable(STREAM_OF(&job.output)));
  await_text("output");
  await_text("errors");
  job_finish(&job);
  EXPECT_EQ(job.status, 7);
}

CHILD(repeat_a_line) {
  say("ready");
  say(read_line());
  return 0;
}

TEST(input_is_typed_at_the_terminal) {
  start(child_command("repeat_a_line", NULL));
  await_text("ready");
  job_send(&job, "hellx\x7fo\r");
  await_text("<hello>");
  job_finish(&job);
  EXPECT_EQ(job.status, 0);
}

CHILD(print_size_twice) {
  uv_tty_t tty;
  int columns;
  int rows;
  EXPECT_OK(uv_tty_init(uv_default_loop(), &tty, fileno(standard(stdout, "CONOUT$")), 0));
  for (int round = 0; round < 2; round++) {
    EXPECT_OK(uv_tty_get_winsize(&tty, &columns, &rows));
    char size[32];
    (void)snprintf(size, sizeof size, "%dx%d", columns, rows);
    say(size);
    if (round == 0)
      read_line();
  }
  return 0;
}

TEST(the_terminal_has_the_given_size) {
  start(child_command("print_size_twice", NULL));
  await_text("<100x30>");
  EXPECT_ERROR(xuv_pty_resize(&job.process, 0, 10), UV_EINVAL);
  EXPECT_ERROR(xuv_pty_resize(&job.process, 10, 32768), UV_EINVAL);
  job_send(&job, "\r");
  RUN_UNTIL(loop, job.exits);
  EXPECT_ERROR(xuv_pty_resize(&job.process, 10, 10), UV_ESRCH);
  job_finish(&job);
}

static void stop_on_signal(uv_signal_t *handle, int signum) {
  (void)signum;
  uv_signal_stop(handle);
}

CHILD(await_signal) {
  uv_signal_t handle;
  EXPECT_OK(uv_signal_init(uv_default_loop(), &handle));
  EXPECT_OK(uv_signal_start(&handle, stop_on_signal, (int)strtol(argv[0], NULL, 10)));
  say("ready");
  return uv_run(uv_default_loop(), UV_RUN_DEFAULT) + 5;
}

static void start_awaiting(int signum) {
  char number[8];
  (void)snprintf(number, sizeof number, "%d", signum);
  start(child_command("await_signal", number, NULL));
  await_text("ready");
}

TEST(a_resize_reaches_the_child) {
  SKIP_IF(under_wine(), "Wine lacks ResizePseudoConsole");
  start(child_command("print_size_twice", NULL));
  await_text("<100x30>");
  EXPECT_OK(xuv_pty_resize(&job.process, 60, 20));
  job_send(&job, "\r");
  await_text("<60x20>");
  job_finish(&job);

  start_awaiting(SIGWINCH);
  EXPECT_OK(xuv_pty_resize(&job.process, 61, 21));
  job_finish(&job);
  EXPECT_EQ(job.status, 5);
}

TEST(ctrl_c_interrupts_the_child) {
  SKIP_IF(under_wine(), "Ctrl-C ends a pseudo-console of Wine's, and the child with it");
  start_awaiting(SIGINT);
  job_send(&job, "\x03");
  job_finish(&job);
  EXPECT_EQ(job.status, 5);
}

TEST(a_killed_child_ends_the_output) {
  start_awaiting(SIGINT);
  EXPECT_OK(uv_process_kill(&job.process, SIGTERM));
  job_finish(&job);
  EXPECT_EQ(job.signal, SIGTERM);
}

TEST(closing_the_input_alone_does_not_hang_up) {
  start_awaiting(SIGHUP);
  CLOSE(&job.input, NULL);
  run_for(loop, 100);
  EXPECT_OK(uv_process_kill(&job.process, SIGTERM));
  RUN_UNTIL(loop, job.exits && job.end_of_output);
  EXPECT_EQ(job.signal, SIGTERM);
  close_all(loop);
}

TEST(closing_the_handle_alone_leaves_the_terminal_working) {
  start(child_command("repeat_a_line", NULL));
  await_text("ready");
  CLOSE(&job.process, NULL);
  job_send(&job, "still\r");
  await_text("<still>");
  RUN_UNTIL(loop, job.end_of_output);
  EXPECT_ERROR(job.end_of_output, UV_EOF);
  close_all(loop);
}

static uv_process_t watcher;

static void note_exit(uv_process_t *process, int64_t status, int signum) {
  EXPECT(!uv_is_active(HANDLE_OF(process)));
  note("exit:%s:%d", status_name(status), signum);
}

TEST(closing_the_handle_and_both_pipes_hangs_up) {
  start_awaiting(SIGHUP);
  close_all(loop);
  EXPECT_OK(xuv_process_watch(loop, &watcher, job.process.pid, note_exit));
  /* Wine ends the child at once, without the event that becomes SIGHUP. */
  AWAIT_NOTES(loop, under_wine() ? "exit:ok:0" : "exit:5:0");
  close_all(loop);
}

CHILD(write_to_third) {
  uv_fs_t request;
  uv_buf_t buffer = uv_buf_init("aside", 5);
  return uv_fs_write(NULL, &request, 3, &buffer, 1, -1, NULL) != 5;
}

TEST(further_slots_work_beside_the_terminal) {
  uv_pipe_t third = {0};
  EXPECT_OK(uv_pipe_init(loop, &third, 0));
  prepare(child_command("write_to_third", NULL));
  job.stdio[3] = (uv_stdio_container_t){UV_CREATE_PIPE | UV_WRITABLE_PIPE, {STREAM_OF(&third)}};
  job.options.stdio_count = 4;
  EXPECT_OK(spawn());
  job_listen(&job);
  EXPECT_OK(uv_read_start(STREAM_OF(&third), lend_buffer, note_read));
  AWAIT_NOTES(loop, "read:aside read:EOF");
  job_finish(&job);
  close_all(loop);
}

TEST(the_output_of_a_program_that_did_not_start_ends) {
  prepare((char *[]){"no-such-program", NULL});
  EXPECT_ERROR(spawn(), UV_ENOENT);
  job_listen(&job);
  RUN_UNTIL(loop, job.end_of_output);
  EXPECT_ERROR(job.end_of_output, UV_EOF);
  close_all(loop);
}

TEST(bad_terminal_options_are_refused) {
  char **command = child_command("check_terminal", NULL);
  prepare(command);
  pty.rows = 0;
  EXPECT_ERROR(refusal(), UV_EINVAL);
  prepare(command);
  pty.output = pty.input;
  EXPECT_ERROR(refusal(), UV_EINVAL);
  prepare(command);
  pty.input = NULL;
  EXPECT_ERROR(refusal(), UV_EINVAL);
  prepare(command);
  job_inherit(&job, 2, 2);
  EXPECT_ERROR(refusal(), UV_EINVAL);
  prepare(command);
  job.stdio[3] = (uv_stdio_container_t){UV_CREATE_PIPE, {STREAM_OF(&job.input)}};
  job.options.stdio_count = 4;
  EXPECT_ERROR(refusal(), UV_EBUSY);
}

/* Watching */

CHILD(exit_after_input) {
  return getchar() == EOF ? 9 : 0;
}

static void start_plain(void) {
  job_prepare(&job, child_command("exit_after_input", NULL));
  EXPECT_OK(job_start(&job));
}

/* A child of ours that no handle will reap. */
static void watch_abandoned_child(uv_loop_t *loop) {
  start_plain();
  CLOSE(&job.process, NULL);
  EXPECT_OK(xuv_process_watch(loop, &watcher, job.process.pid, note_exit));
}

TEST(a_watch_is_active_until_the_process_ends_and_gives_its_status) {
  watch_abandoned_child(loop);
  settle(loop);
  EXPECT_NOTES("");
  EXPECT(uv_is_active(HANDLE_OF(&watcher)));
  EXPECT_EQ(uv_process_get_pid(&watcher), job.process.pid);
  EXPECT_ERROR(xuv_pty_resize(&watcher, 80, 24), UV_ENOTTY);
  CLOSE(&job.input, NULL);
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT_NOTES("exit:9:0");
  close_all(loop);
}

TEST(a_watched_process_can_be_killed) {
  watch_abandoned_child(loop);
  EXPECT_OK(uv_process_kill(&watcher, SIGTERM));
  AWAIT_NOTES(loop, on_windows() ? "exit:1:15" : "exit:ok:15");
  EXPECT_ERROR(uv_process_kill(&watcher, 0), UV_ESRCH);
  close_all(loop);
}

TEST(a_watch_does_not_take_the_exit_from_the_handle_that_spawned) {
  start_plain();
  EXPECT_ERROR(xuv_pty_resize(&job.process, 80, 24), UV_ENOTTY);
  EXPECT_OK(xuv_process_watch(loop, &watcher, job.process.pid, NULL));
  job_finish(&job);
  EXPECT_EQ(job.status, 9);
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  close_all(loop);
}

TEST(a_closed_watch_reports_nothing) {
  start_plain();
  EXPECT_OK(xuv_process_watch(loop, &watcher, job.process.pid, note_exit));
  CLOSE(&watcher, NULL);
  job_finish(&job);
  settle(loop);
  EXPECT_NOTES("");
}

CHILD(watch_another) {
  EXPECT_OK(xuv_process_watch(uv_default_loop(), &watcher, (uv_pid_t)strtol(argv[0], NULL, 10),
                              note_exit));
  say("ready");
  EXPECT_EQ(uv_run(uv_default_loop(), UV_RUN_DEFAULT), 0);
  EXPECT_NOTES(on_windows() ? "exit:9:0" : "exit:ECHILD:0");
  return 0;
}

TEST(a_process_that_is_not_a_child_can_be_watched) {
  static struct job sibling;
  char number[16];
  start_plain();
  (void)snprintf(number, sizeof number, "%d", job.process.pid);
  job_prepare(&sibling, child_command("watch_another", number, NULL));
  EXPECT_OK(job_start(&sibling));
  RUN_UNTIL(loop, strstr(sibling.text, "ready"));
  job_finish(&job);
  job_finish(&sibling);
  EXPECT_EQ(sibling.status, 0);
}

TEST(only_a_process_that_exists_can_be_watched) {
  EXPECT_ERROR(xuv_process_watch(loop, &watcher, 0, note_exit), UV_EINVAL);
  close_all(loop);
  EXPECT_ERROR(xuv_process_watch(loop, &watcher, INT32_MAX - 3, note_exit), UV_ESRCH);
  EXPECT(!uv_is_active(HANDLE_OF(&watcher)));
  close_all(loop);
}
