/* examples/stopwatch.c, on a pseudo-terminal. */
#include "support/program.h"

#include <signal.h>
#include <termios.h>
#include <xuv.h>

#define STOPPED "\033[1;33m"
#define RUNNING "\033[1;32m"

static struct job job;

static bool is_raw(void) {
  struct termios settings;
  uv_os_fd_t master;
  EXPECT_OK(uv_fileno(HANDLE_OF(&job.input), &master));
  EXPECT_OK(tcgetattr(master, &settings));
  return !(settings.c_lflag & (ICANON | ECHO));
}

static void start(void) {
  xuv_pty_options_t terminal = {&job.input, &job.output, 80, 24};
  job_prepare(&job, example_command("stopwatch", NULL));
  job.options.stdio_count = 0;
  EXPECT_OK(xuv_spawn_pty(test_loop(), &job.process, &job.options, &terminal));
  job_listen(&job);
  await_output(&job, "\033[?1049h", 1);
  await_output(&job, "\033[12;37H" STOPPED "00:00.0", 1);
  EXPECT(is_raw());
}

static void expect_terminal_restored(void) {
  await_output(&job, "\033[?25h\033[?1049l", 1);
  RUN_UNTIL(test_loop(), job.exits);
  EXPECT(!is_raw());
  job_finish(&job);
  EXPECT_EQ(job.signal, 0);
  EXPECT_EQ(job.status, 0);
  EXPECT_STR(strstr(job.text, "\033[?1049l"), "\033[?1049l");
}

TEST(keys_start_stop_reset_and_quit) {
  start();
  job_send(&job, " ");
  await_output(&job, RUNNING, 3);
  job_send(&job, " ");
  await_output(&job, STOPPED, 2);
  job_send(&job, "r");
  await_output(&job, STOPPED, 3);
  await_output(&job, STOPPED "00:00.0", 2);
  job_send(&job, "q");
  expect_terminal_restored();
  const char *stopped = strstr(strstr(job.text, RUNNING), STOPPED) + strlen(STOPPED);
  EXPECT(strncmp(stopped, "00:00.0", 7) > 0);
}

TEST(the_picture_follows_the_window_and_ctrl_c_quits) {
  start();
  EXPECT_OK(xuv_pty_resize(&job.process, 120, 40));
  await_output(&job, "\033[20;57H", 1);
  job_send(&job, "\003");
  expect_terminal_restored();
}

TEST(a_signal_restores_the_terminal_too) {
  start();
  EXPECT_OK(uv_process_kill(&job.process, SIGTERM));
  expect_terminal_restored();
}

TEST(it_asks_for_a_terminal) {
  expect_complaint(example_command("stopwatch", NULL), 2, "in a terminal");
}
