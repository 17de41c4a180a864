/* Pseudo-terminals and watched processes, where there are sessions and zombies. */
#include "events.h"
#include "job.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>
#include <xuv.h>

static struct job job;

static void spawn_on_terminal(uv_loop_t *loop) {
  job.options.stdio_count = 0;
  xuv_pty_options_t pty = {&job.input, &job.output, 80, 24};
  EXPECT_OK(xuv_spawn_pty(loop, &job.process, &job.options, &pty));
  job_listen(&job);
}

static void start_on_terminal(uv_loop_t *loop, const char *child) {
  job_prepare(&job, child_command(child, NULL));
  spawn_on_terminal(loop);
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

/* How many bytes are left of "é" after one press of the erase key. */
static int64_t left_after_erasing(const char *all, const char *type, const char *language) {
  EXPECT_OK(uv_os_setenv("LC_ALL", all));
  EXPECT_OK(uv_os_setenv("LC_CTYPE", type));
  EXPECT_OK(uv_os_setenv("LANG", language));
  start_on_terminal(test_loop(), "count_input");
  job_send(&job, "\xC3\xA9\x7F\r\x04");
  job_finish(&job);
  return job.status - 1;
}

TEST(the_erase_key_takes_a_whole_character_of_the_childs_locale) {
#ifndef IUTF8
  SKIP("this system's terminals know only bytes");
#endif
  EXPECT_EQ(left_after_erasing("", "", "en_US.UTF-8"), 0);
  EXPECT_EQ(left_after_erasing("", "de_DE.utf8@euro", "C"), 0);
  EXPECT_EQ(left_after_erasing("", "", ""), 0);
  EXPECT_EQ(left_after_erasing("de_DE.ISO-8859-1", "C.UTF-8", "C.UTF-8"), 1);
}

static const char *variables_seen(char **environment) {
  char *command[] = {"/usr/bin/env", NULL};
  job_prepare(&job, command);
  job.options.env = environment;
  spawn_on_terminal(test_loop());
  job_finish(&job);
  return job.text;
}

TEST(an_inherited_environment_describes_the_new_terminal_and_a_given_one_is_kept) {
  static const char *const ways[] = {"", "fork"};
  EXPECT_OK(uv_os_setenv("COLUMNS", "our-own"));
  EXPECT_OK(uv_os_setenv("LINES", "our-own"));
  for (size_t i = 0; i < COUNT_OF(ways); i++) {
    EXPECT_OK(uv_os_setenv("XUV_SPAWN", ways[i]));
    EXPECT_OK(uv_os_setenv("TERM", "vt100"));
    EXPECT(strstr(variables_seen(NULL), "TERM=vt100\r\n") && !strstr(job.text, "our-own"));
    EXPECT_OK(uv_os_unsetenv("TERM"));
    EXPECT(strstr(variables_seen(NULL), "TERM=xterm\r\n"));
    EXPECT_STR(variables_seen((char *[]){"COLUMNS=7", NULL}), "COLUMNS=7\r\n");
  }
}

TEST(the_terminal_belongs_to_the_user_that_the_child_becomes) {
  SKIP_IF(!as_root(), "only root may change user");
  char *command[] = {"sh", "-c", "printf 'a\\tb' >\"$(tty)\"", NULL};
  job_prepare(&job, command);
  job.options.flags = UV_PROCESS_SETUID | UV_PROCESS_SETGID;
  job.options.uid = job.options.gid = 12345;
  job.options.cwd = "/";
  spawn_on_terminal(loop);
  job_finish(&job);
  EXPECT_STR(job.text, "a\tb");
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
