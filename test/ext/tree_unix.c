/* What only Unix has of process trees and real pipes: the keeper, forks, and /dev/stdout. */
#include "events.h"
#include "job.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xuv.h>

static struct job job;

static void prepare(char *script) {
  static char *command[] = {"/bin/sh", "-c", NULL, NULL};
  command[2] = script;
  job_prepare(&job, command);
}

static void await_text(const char *text) {
  RUN_UNTIL(test_loop(), strstr(job.text, text) || job.end_of_output);
  EXPECT(strstr(job.text, text));
}

static void start(char *script) {
  prepare(script);
  EXPECT_OK(xuv_spawn_tree(test_loop(), &job.process, &job.options, NULL));
  job_listen(&job);
  await_text("\n");
}

TEST(a_child_on_real_pipes_can_open_them_by_name) {
  prepare("echo x >/dev/stdout; cat /dev/stdin");
  job.stdio[0].flags |= XUV_REAL_PIPE;
  job.stdio[1].flags |= XUV_REAL_PIPE;
  job.options.flags = UV_PROCESS_SETUID;
  job.options.uid = as_root() ? 65534 : getuid();
  EXPECT_OK(job_start(&job));
  job_send(&job, "y\n");
  await_text("x\ny\n");
  job_finish(&job);
  EXPECT_EQ(job.status, 0);
}

TEST(a_write_to_a_real_pipe_without_a_reader_fails) {
  static uv_write_t write;
  prepare("exit");
  job.stdio[0].flags |= XUV_REAL_PIPE;
  EXPECT_OK(job_start(&job));
  RUN_UNTIL(loop, job.exits);
  EXPECT_OK(uv_write(&write, STREAM_OF(&job.input), &(uv_buf_t){"x", 1}, 1, note_write));
  AWAIT_NOTES(loop, "write:EPIPE");
  close_all(loop);
}

TEST(members_may_handle_a_signal_after_the_child_has_died_of_it) {
  start(
      "(trap 'sleep 0.05; echo tidied; exit' TERM; echo; while :; do sleep 1 & wait; done) & wait");
  EXPECT_OK(uv_process_kill(&job.process, SIGTERM));
  await_text("tidied");
  RUN_UNTIL(loop, job.exits);
  EXPECT_EQ(job.signal, SIGTERM);
  close_all(loop);
}

TEST(closing_ends_a_tree_that_is_growing_and_leaves_no_zombie) {
  start(
      "trap '' TERM HUP; echo; i=0; while [ $((i+=1)) -lt 200 ]; do (sleep 60 &); done; sleep 60");
  job.process.data = NULL;
  CLOSE(&job.process, note_close);
  AWAIT_NOTES(loop, "close");
  EXPECT(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
  RUN_UNTIL(loop, job.end_of_output);
  close_all(loop);
}

TEST(the_keeper_holds_none_of_our_descriptors) {
  uv_file ends[2];
  EXPECT_OK(uv_pipe(ends, UV_NONBLOCK_PIPE, 0));
  start("echo; sleep 60");
  EXPECT_OK(close(ends[1]));
  EXPECT_EQ(read(ends[0], &(char){0}, 1), 0);
  EXPECT_OK(close(ends[0]));
  close_all(loop);
}

TEST(if_the_keeper_is_killed_so_is_the_childs_group) {
  start("sleep 60 & echo $PPID; wait");
  pid_t keeper = (pid_t)strtol(job.text, NULL, 10);
  EXPECT(keeper > 1 && keeper != getpid());
  EXPECT_OK(kill(keeper, SIGKILL));
  job_finish(&job);
  EXPECT_EQ(job.signal, SIGKILL);
}

TEST(asking_whether_a_tree_is_alive_leaves_room_for_a_signal) {
  start("echo $PPID; exec sleep 60");
  pid_t keeper = (pid_t)strtol(job.text, NULL, 10);
  EXPECT(keeper > 1 && keeper != getpid());
  EXPECT_OK(kill(keeper, SIGSTOP)); /* as if it had no processor */
  int error = 0;
  for (int i = 0; i < 2000 && !error; i++)
    error = uv_process_kill(&job.process, 0);
  if (!error)
    error = uv_process_kill(&job.process, SIGTERM);
  EXPECT_OK(kill(keeper, SIGCONT));
  EXPECT_OK(error);
  job_finish(&job);
  EXPECT_EQ(job.signal, SIGTERM);
}

TEST(a_fork_that_closes_the_handle_leaves_the_tree_alone) {
  start("echo; read line; echo $line");
  int status;
  pid_t copy = fork();
  if (copy == 0) {
    EXPECT_OK(uv_loop_fork(loop));
    close_all(loop);
    _exit(0);
  }
  EXPECT(waitpid(copy, &status, 0) == copy && status == 0);
  job_send(&job, "alive\n");
  await_text("alive");
  job_finish(&job);
}

/* The fork outlives it, with its end of the keeper's channel, until the input ends. */
CHILD(parent_that_forks) {
  static uv_process_t tree;
  uv_stdio_container_t stdio[] = {{.flags = UV_IGNORE}, {UV_INHERIT_FD, {.fd = STDOUT_FILENO}}};
  uv_process_options_t options = {
      .file = "sleep", .args = (char *[]){"sleep", "60", NULL}, .stdio = stdio, .stdio_count = 2};
  EXPECT_OK(xuv_spawn_tree(uv_default_loop(), &tree, &options, NULL));
  if (fork() == 0) {
    close(STDOUT_FILENO);
    _exit(getchar());
  }
  _exit(0);
}

TEST(a_fork_of_the_parent_does_not_keep_the_tree_alive) {
  job_prepare(&job, child_command("parent_that_forks", NULL));
  EXPECT_OK(job_start(&job));
  RUN_UNTIL(loop, job.end_of_output);
  job_finish(&job);
  EXPECT_EQ(job.status, 0);
}

TEST(a_tree_may_have_a_terminal) {
  prepare("echo ready >/dev/tty; read line; stty size; exit 3");
  memset(job.stdio, 0, sizeof job.stdio);
  EXPECT_OK(xuv_spawn_tree(loop, &job.process, &job.options,
                           &(xuv_pty_options_t){&job.input, &job.output, 80, 24}));
  job_listen(&job);
  await_text("ready");
  EXPECT_OK(xuv_pty_resize(&job.process, 100, 30));
  job_send(&job, "\n");
  await_text("30 100");
  job_finish(&job);
  EXPECT_EQ(job.status, 3);
}
