/* Pseudo-terminals and watched processes, where there are sessions and zombies. */
#include "events.h"
#include "job.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>
#include <xuv.h>

static struct job job;

static void start_on_terminal(uv_loop_t *loop, const char *child) {
  job_prepare(&job, child_command(child, NULL));
  job.options.stdio_count = 0;
  xuv_pty_options_t pty = {&job.input, &job.output, 80, 24};
  EXPECT_OK(xuv_spawn_pty(loop, &job.process, &job.options, &pty));
  job_listen(&job);
}

CHILD(check_session) {
  EXPECT_EQ(getsid(0), getpid());
  EXPECT_EQ(tcgetpgrp(STDIN_FILENO), getpid());
  for (int fd = STDERR_FILENO + 1; fd < 64; fd++)
    EXPECT(!isatty(fd));
  return open("/dev/tty", O_RDWR | O_CLOEXEC) < 0;
}

TEST(the_child_leads_a_session_and_has_no_stray_end_of_its_terminal) {
  start_on_terminal(loop, "check_session");
  job_finish(&job);
  EXPECT_STR(job.text, "");
  EXPECT_EQ(job.status, 0);
}

CHILD(count_input) {
  int count = 0;
  while (getchar() != EOF)
    count++;
  return count;
}

TEST(ctrl_d_ends_the_input) {
  start_on_terminal(loop, "count_input");
  job_send(&job, "abc\r\x04");
  job_finish(&job);
  EXPECT_EQ(job.status, 4);
}

CHILD(print_much) {
  for (int i = 0; i < 30000; i++)
    putchar('x');
  return 0;
}

TEST(no_output_is_lost_to_the_exit) {
  start_on_terminal(loop, "print_much");
  job_finish(&job);
  EXPECT_EQ(job.length, 30000);
}

static void note_exit(uv_process_t *process, int64_t status, int signum) {
  (void)process;
  note("exit:%s:%d", status_name(status), signum);
}

TEST(a_zombie_is_reported_and_left_for_its_owner_to_reap) {
  uv_process_t watcher;
  siginfo_t details;
  pid_t pid = fork();
  if (pid == 0)
    _exit(3);
  EXPECT_OK(waitid(P_PID, (id_t)pid, &details, WEXITED | WNOWAIT));
  EXPECT_OK(xuv_process_watch(loop, &watcher, pid, note_exit));
  EXPECT_NOTES("");
  AWAIT_NOTES(loop, "exit:3:0");
  close_all(loop);
  EXPECT_EQ(waitpid(pid, NULL, WNOHANG), pid);
}
