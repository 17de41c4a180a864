/* Process trees, and real pipes for a child. Each member of a tree holds the child's output open,
 * so the end of that shows that all are gone. */
#include "events.h"
#include "job.h"

#include <signal.h>
#include <xuv.h>

static struct job job;

static void say(const char *text) {
  EXPECT(printf("%s\n", text) > 0 && fflush(stdout) == 0);
}

static uv_process_options_t sharing_output(char **command) {
  static uv_stdio_container_t stdio[] = {
      {.flags = UV_IGNORE}, {UV_INHERIT_FD, {.fd = 1}}, {UV_INHERIT_FD, {.fd = 2}}};
  return (uv_process_options_t){
      .file = command[0], .args = command, .stdio = stdio, .stdio_count = 3};
}

static void wait_for_input(void) {
  while (getchar() != EOF)
    continue;
}

static int stay(void) {
  uv_sleep(60000);
  return 1;
}

CHILD(leaf) {
  say("ready");
  return stay();
}

/* On Unix "escape" gives the leaf a session of its own. "leave" orphans it. */
CHILD(branch) {
  static uv_process_t leaf;
  uv_process_options_t options = sharing_output(child_command("leaf", NULL));
  options.flags = on_windows() || strstr(argv[0], "escape") ? UV_PROCESS_DETACHED : 0;
  EXPECT_OK(uv_spawn(uv_default_loop(), &leaf, &options));
  return strstr(argv[0], "leave") ? 7 : stay();
}

CHILD(parent_of_a_tree) {
  static uv_process_t tree;
  char *how = argv[0];
  uv_process_options_t options = sharing_output(child_command("branch", how, NULL));
  EXPECT_OK(xuv_spawn_tree(uv_default_loop(), &tree, &options, NULL));
  wait_for_input();
  return 0;
}

#if defined(__linux__) || defined(__FreeBSD__)
#  define can_adopt_orphans() (!under_qemu())
#else
#  define can_adopt_orphans() false
#endif

static const char *escape(const char *with, const char *without) {
  bool is_group = !on_windows() && !can_adopt_orphans();
  return SKIP_PART_IF(is_group, "a tree is only a process group") ? without : with;
}

static void await_leaf(void) {
  RUN_UNTIL(test_loop(), strstr(job.text, "ready") || job.end_of_output);
  EXPECT(strstr(job.text, "ready"));
}

static void start_tree(const char *how) {
  job_prepare(&job, child_command("branch", how, NULL));
  EXPECT_OK(xuv_spawn_tree(test_loop(), &job.process, &job.options, NULL));
  job_listen(&job);
  await_leaf();
}

TEST(a_signal_reaches_every_member) {
  start_tree(escape("escape", "stay"));
  EXPECT_OK(uv_process_kill(&job.process, 0));
  EXPECT_ERROR(uv_process_kill(&job.process, -1), UV_EINVAL);
  EXPECT_OK(uv_process_kill(&job.process, SIGTERM));
  RUN_UNTIL(loop, job.end_of_output && job.exits);
  EXPECT_EQ(job.signal, SIGTERM);
  close_all(loop);
  EXPECT_ERROR(uv_process_kill(&job.process, SIGTERM), UV_ESRCH);
}

TEST(orphans_outlive_the_exit_and_can_still_be_signalled) {
  start_tree(escape("escape and leave", "leave"));
  RUN_UNTIL(loop, job.exits);
  EXPECT_EQ(job.status, 7);
  EXPECT_EQ(job.signal, 0);
  settle(loop);
  EXPECT_EQ(job.end_of_output, 0);
  EXPECT_OK(uv_process_kill(&job.process, SIGKILL));
  RUN_UNTIL(loop, job.end_of_output);
  while (uv_process_kill(&job.process, 0) != UV_ESRCH)
    uv_sleep(1);
  close_all(loop);
}

TEST(closing_kills_every_member) {
  start_tree(escape("escape", "stay"));
  job.process.data = NULL;
  CLOSE(&job.process, note_close);
  AWAIT_NOTES(loop, "close");
  EXPECT_ERROR(uv_kill(job.process.pid, 0), UV_ESRCH);
  RUN_UNTIL(loop, job.end_of_output);
  EXPECT_EQ(job.exits, 0);
  close_all(loop);
}

TEST(the_end_of_a_scope_kills_its_tree) {
  static xuv_scope_t scope;
  start_tree("stay");
  EXPECT_OK(xuv_scope_init(loop, &scope, note_close));
  EXPECT_OK(xuv_scope_add_handle(&scope, HANDLE_OF(&job.process), NULL));
  EXPECT_OK(xuv_scope_set_timeout(&scope, 1));
  AWAIT_NOTES(loop, "close");
  EXPECT_ERROR(uv_kill(job.process.pid, 0), UV_ESRCH);
  RUN_UNTIL(loop, job.end_of_output);
  close_all(loop);
}

static void start_parent(void) {
  job_prepare(&job, child_command("parent_of_a_tree", escape("escape and leave", "leave"), NULL));
  job.options.flags = UV_PROCESS_DETACHED;
  EXPECT_OK(job_start(&job));
  await_leaf();
}

TEST(a_tree_ends_when_its_parent_is_killed_with_its_group) {
  start_parent();
  EXPECT_OK(uv_kill(on_windows() ? job.process.pid : -job.process.pid, SIGKILL));
  job_finish(&job);
  EXPECT_ERROR(job.end_of_output, UV_EOF);
}

TEST(a_tree_ends_when_its_parent_exits) {
  start_parent();
  job_finish(&job);
  EXPECT_EQ(job.status, 0);
}

static int refusal(void) {
  int error = xuv_spawn_tree(test_loop(), &job.process, &job.options, NULL);
  EXPECT_ERROR(uv_process_kill(&job.process, 0), UV_ESRCH);
  close_all(test_loop());
  return error;
}

TEST(a_tree_that_cannot_start_says_why) {
  job_prepare(&job, (char *[]){"./missing", NULL});
  EXPECT_ERROR(refusal(), UV_ENOENT);
  job_prepare(&job, child_command("leaf", NULL));
  job.options.flags = UV_PROCESS_DETACHED;
  EXPECT_ERROR(refusal(), UV_EINVAL);
}

/* Real pipes */

CHILD(copy_input) {
  for (int byte; (byte = getchar()) != EOF;)
    putchar(byte);
  return 0;
}

TEST(real_pipes_carry_both_ways) {
  job_prepare(&job, child_command("copy_input", NULL));
  job.stdio[0].flags |= XUV_REAL_PIPE;
  job.stdio[1].flags |= XUV_REAL_PIPE;
  EXPECT_OK(job_start(&job));
  job_send(&job, "text");
  RUN_UNTIL(loop, loop->active_reqs.count == 0);
  job_finish(&job);
  EXPECT_STR(job.text, "text");
}

TEST(a_real_pipe_has_one_direction_and_no_ipc) {
  static uv_pipe_t channel;
  job_prepare(&job, child_command("leaf", NULL));
  job.stdio[1].flags |= XUV_REAL_PIPE | UV_READABLE_PIPE;
  EXPECT_ERROR(refusal(), UV_EINVAL);
  job_prepare(&job, child_command("leaf", NULL));
  EXPECT_OK(uv_pipe_init(loop, &channel, 1));
  job.stdio[1].flags |= XUV_REAL_PIPE;
  job.stdio[1].data.stream = STREAM_OF(&channel);
  EXPECT_ERROR(refusal(), UV_EINVAL);
}
