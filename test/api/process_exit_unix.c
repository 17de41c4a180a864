/* A child's exit is reported whatever else the program does with children and signals. */
#include "job.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static struct job job;
static uv_signal_t watcher;

/* The child exits with 5 when its input ends. */
static void start_job(void) {
  static char *command[] = {"sh", "-c", "read line; exit 5", NULL};
  job_prepare(&job, command);
  EXPECT_OK(job_start(&job));
}

static void expect_status_of_job(int64_t status) {
  job_finish(&job);
  EXPECT_EQ(job.status, status);
  EXPECT_EQ(job.signal, 0);
}

static void wait_for_zombie(pid_t pid) {
  siginfo_t details;
  while (waitid(P_PID, (id_t)pid, &details, WEXITED | WNOWAIT) < 0)
    EXPECT_EQ(errno, EINTR);
}

static void limit_descriptors(rlim_t count) {
  struct rlimit limit;
  EXPECT_OK(getrlimit(RLIMIT_NOFILE, &limit));
  limit.rlim_cur = count;
  EXPECT_OK(setrlimit(RLIMIT_NOFILE, &limit));
}

TEST(the_children_of_others_are_left_alone) {
  pid_t stranger = fork();
  if (stranger == 0)
    _exit(0);
  wait_for_zombie(stranger);
  start_job();
  expect_status_of_job(5);
  EXPECT_EQ(waitpid(stranger, NULL, 0), stranger);
}

TEST(a_stopped_child_has_not_exited) {
  siginfo_t details;
  start_job();
  EXPECT_OK(uv_process_kill(&job.process, SIGSTOP));
  while (waitid(P_PID, (id_t)job.process.pid, &details, WSTOPPED | WNOWAIT) < 0)
    EXPECT_EQ(errno, EINTR);
  uv_run(loop, UV_RUN_NOWAIT);
  EXPECT_EQ(job.exits, 0);
  EXPECT_OK(uv_process_kill(&job.process, SIGCONT));
  expect_status_of_job(5);
}

static void note_output_at_exit(uv_process_t *process, int64_t status, int signal) {
  (void)process, (void)status, (void)signal;
  note("%s", job.text);
  job.exits++;
}

TEST(output_that_is_ready_comes_before_the_exit) {
  job_prepare(&job, (char *[]){"printf", "last", NULL});
  job.options.exit_cb = note_output_at_exit;
  EXPECT_OK(job_start(&job));
  wait_for_zombie(job.process.pid);
  job_finish(&job);
  EXPECT_NOTES("last");
}

TEST(an_ignored_sigchld_does_not_cost_the_status) {
  (void)signal(SIGCHLD, SIG_IGN);
  start_job();
  expect_status_of_job(5);
}

TEST(ignoring_sigchld_later_costs_only_the_status) {
  DIFFERS("reaped-elsewhere");
  start_job();
  (void)signal(SIGCHLD, SIG_IGN);
  expect_status_of_job(-ECHILD);
}

TEST(a_child_reaped_elsewhere_is_still_reported) {
  DIFFERS("reaped-elsewhere");
  start_job();
  job_send(&job, "\n");
  while (waitpid(job.process.pid, NULL, 0) < 0 && !job.exits)
    EXPECT_EQ(errno, EINTR);
  EXPECT_ERROR(uv_process_kill(&job.process, 0), UV_ESRCH);
  expect_status_of_job(job.exits ? 5 : -ECHILD);
}

TEST(whoever_reaps_a_child_has_time_to_close_its_handle) {
  start_job();
  EXPECT_OK(uv_process_kill(&job.process, SIGKILL));
  while (waitpid(job.process.pid, NULL, 0) < 0)
    EXPECT_EQ(errno, EINTR);
  uv_run(loop, UV_RUN_NOWAIT);
  close_all(loop);
  EXPECT_EQ(job.exits, 0);
}

static void reap_everything(uv_signal_t *handle, int signum) {
  (void)signum;
  while (waitpid(-1, NULL, WNOHANG) > 0)
    note("stolen");
  CLOSE(handle, NULL);
}

TEST(exits_are_collected_before_a_sigchld_callback_can_reap_them) {
  DIFFERS("exits-before-sigchld");
  EXPECT_OK(uv_signal_init(loop, &watcher));
  EXPECT_OK(uv_signal_start(&watcher, reap_everything, SIGCHLD));
  start_job();
  expect_status_of_job(5);
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT_NOTES("");
}

static void ignore(uv_signal_t *handle, int signum) {
  (void)handle, (void)signum;
}

TEST(stopping_a_sigchld_handle_does_not_silence_exits) {
  limit_descriptors(32);
  EXPECT_OK(uv_signal_init(loop, &watcher));
  EXPECT_OK(uv_signal_start(&watcher, ignore, SIGCHLD));
  start_job();
  CLOSE(&watcher, NULL);
  expect_status_of_job(5);
}

TEST(a_blocked_sigchld_does_not_silence_exits) {
  DIFFERS("reaped-elsewhere");
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGCHLD);
  EXPECT_OK(sigprocmask(SIG_BLOCK, &blocked, NULL));
  limit_descriptors(24);
  start_job();
  expect_status_of_job(5);
}

static void expect_killed(uv_process_t *process, int64_t status, int signal) {
  EXPECT_EQ(status, 0);
  EXPECT_EQ(signal, SIGKILL);
  CLOSE(process, NULL);
}

static void spawn_sleeper(uv_loop_t *loop, uv_process_t *process) {
  char *command[] = {"sleep", "60", NULL};
  uv_process_options_t options = {.exit_cb = expect_killed, .file = "sleep", .args = command};
  EXPECT_OK(uv_spawn(loop, process, &options));
}

TEST(children_do_not_use_up_the_descriptors) {
  static uv_process_t children[100];
  limit_descriptors(64);
  for (size_t i = 0; i < COUNT_OF(children); i++)
    spawn_sleeper(loop, &children[i]);
  for (int i = 0; i < 32; i++)
    EXPECT_GE(dup(2), 0);
  for (size_t i = 0; i < COUNT_OF(children); i++)
    EXPECT_OK(uv_process_kill(&children[i], SIGKILL));
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
}

TEST(a_spawn_short_of_descriptors_fails_cleanly) {
  int spare[64];
  int count = 0;
  limit_descriptors(COUNT_OF(spare));
  while ((spare[count] = dup(2)) >= 0)
    count++;
  for (;;) {
    job_prepare(&job, (char *[]){"sh", "-c", "exit 5", NULL});
    int error = job_start(&job);
    if (!error)
      break;
    EXPECT_ERROR(error, UV_EMFILE);
    close_all(loop);
    EXPECT_GT(count, 0);
    close(spare[--count]);
  }
  expect_status_of_job(5);
}

static void run_children(void *argument) {
  uv_loop_t loop;
  uv_process_t children[4];
  (void)argument;
  EXPECT_OK(uv_loop_init(&loop));
  for (size_t i = 0; i < COUNT_OF(children); i++) {
    spawn_sleeper(&loop, &children[i]);
    EXPECT_OK(uv_process_kill(&children[i], SIGKILL));
  }
  EXPECT_EQ(uv_run(&loop, UV_RUN_DEFAULT), 0);
  EXPECT_OK(uv_loop_close(&loop));
}

TEST(each_loop_gets_the_exits_of_its_own_children) {
  uv_thread_t threads[4];
  limit_descriptors(64);
  for (size_t i = 0; i < COUNT_OF(threads); i++)
    EXPECT_OK(uv_thread_create(&threads[i], run_children, NULL));
  for (size_t i = 0; i < COUNT_OF(threads); i++)
    EXPECT_OK(uv_thread_join(&threads[i]));
}

TEST(a_forked_loop_has_its_own_children_and_leaves_ours_alone) {
  int status;
  uv_process_t sleeper;
  spawn_sleeper(loop, &sleeper);
  pid_t copy = fork();
  if (copy == 0) {
    EXPECT_OK(uv_loop_fork(loop));
    start_job();
    CLOSE(&sleeper, NULL);
    expect_status_of_job(5);
    _exit(0);
  }
  while (waitpid(copy, &status, 0) < 0)
    EXPECT_EQ(errno, EINTR);
  EXPECT_EQ(status, 0);
  EXPECT_OK(uv_process_kill(&sleeper, SIGKILL));
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
}

static void close_watcher(uv_signal_t *handle, int signum) {
  (void)signum;
  CLOSE(handle, NULL);
}

TEST(a_flood_of_one_signal_hides_neither_another_nor_an_exit) {
  DIFFERS("signal-flood");
  uv_signal_t flooded;
  EXPECT_OK(uv_signal_init(loop, &flooded));
  EXPECT_OK(uv_signal_start(&flooded, ignore, SIGUSR1));
  uv_unref(HANDLE_OF(&flooded));
  EXPECT_OK(uv_signal_init(loop, &watcher));
  EXPECT_OK(uv_signal_start(&watcher, close_watcher, SIGTERM));
  for (int i = 0; i < 5000; i++)
    EXPECT_OK(raise(SIGUSR1));
  EXPECT_OK(raise(SIGTERM));
  start_job();
  expect_status_of_job(5);
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  close_all(loop);
}
