/* The thread pool beside blocked file calls and fork. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "gate.h"
#include "job.h"

static uv_fs_t opens[4];

static void close_opened(uv_fs_t *request) {
  EXPECT_OK(close((int)request->result));
  uv_fs_req_cleanup(request);
}

static void note_access(uv_fs_t *request) {
  note_status(NULL, "access", request->result);
  uv_fs_req_cleanup(request);
}

/* Opening a FIFO waits for its other end. */
static void overtake_blocked_opens(uv_loop_t *loop) {
  uv_fs_t access;
  EXPECT_OK(uv_os_unsetenv("UV_THREADPOOL_SIZE"));
  EXPECT_OK(mkfifo("fifo", 0600));
  for (size_t i = 0; i < COUNT_OF(opens); i++)
    EXPECT_OK(uv_fs_open(loop, &opens[i], "fifo", O_RDONLY, 0, close_opened));
  EXPECT_OK(uv_fs_access(loop, &access, "fifo", F_OK, note_access));
  AWAIT_NOTES(loop, "access:ok");
}

TEST(four_blocked_opens_do_not_hold_up_a_fifth_call) {
  DIFFERS("elastic-pool");
  overtake_blocked_opens(loop);
  int other_end = open("fifo", O_RDWR);
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  EXPECT_OK(close(other_end));
}

enum {
  SHORT_CALLS = 16,
  ROUNDS = 20
};

static uv_fs_t short_call;
static int short_calls_left;
static bool callback_waits;

/* Each of the two opens needs the other, so they end only if both get a worker. */
static void open_both_ends_at_last(uv_fs_t *request) {
  uv_loop_t *loop = request->loop;
  uv_fs_req_cleanup(request);
  if (short_calls_left-- > 0) {
    EXPECT_OK(uv_fs_access(loop, request, "fifo", F_OK, open_both_ends_at_last));
    return;
  }
  EXPECT_OK(uv_fs_open(loop, &opens[0], "fifo", O_RDONLY, 0, close_opened));
  EXPECT_OK(uv_fs_open(loop, &opens[1], "fifo", O_WRONLY, 0, close_opened));
  EXPECT_OK(uv_fs_mkdir(loop, request, "made", 0700, uv_fs_req_cleanup));
  if (callback_waits)
    SLEEP_UNTIL(access("made", F_OK) == 0);
}

TEST(a_call_that_blocks_after_short_ones_holds_up_no_other_even_if_the_loop_never_polls) {
  EXPECT_OK(uv_os_unsetenv("UV_THREADPOOL_SIZE"));
  EXPECT_OK(mkfifo("fifo", 0600));
  for (int round = 0; round < ROUNDS; round++) {
    short_calls_left = SHORT_CALLS;
    callback_waits = round % 2;
    EXPECT_OK(uv_fs_access(loop, &short_call, "fifo", F_OK, open_both_ends_at_last));
    EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
    EXPECT_OK(rmdir("made"));
  }
}

CHILD(leave_blocked_opens_behind) {
  overtake_blocked_opens(uv_default_loop());
  if (argc > 0)
    uv_library_shutdown();
  return 0;
}

TEST(exit_abandons_file_calls_that_stay_blocked) {
  DIFFERS("exit-abandons-blocked");
  static struct job job;
  job_prepare(&job, child_command("leave_blocked_opens_behind", NULL));
  EXPECT_STR(job_run(&job), "");
}

TEST(shutting_the_library_down_abandons_them_too) {
  DIFFERS("exit-abandons-blocked");
  static struct job job;
  job_prepare(&job, child_command("leave_blocked_opens_behind", "shut", NULL));
  EXPECT_STR(job_run(&job), "");
}

CHILD(leave_file_calls_behind) {
  static uv_fs_t requests[50];
  for (size_t i = 0; i < COUNT_OF(requests); i++) {
    char name[16];
    (void)snprintf(name, sizeof name, "%zu", i);
    EXPECT_OK(uv_fs_mkdir(uv_default_loop(), &requests[i], name, 0700, uv_fs_req_cleanup));
  }
  return 0;
}

TEST(exit_lets_file_calls_finish_that_are_not_blocked) {
  static struct job job;
  job_prepare(&job, child_command("leave_file_calls_behind", NULL));
  job_run(&job);
  EXPECT_OK(access("49", F_OK));
}

/* The one worker has a read of the input, with a change behind it; or a write to the output. */
CHILD(leave_a_change_behind) {
  static char bytes[1 << 20];
  static uv_fs_t requests[2];
  uv_buf_t buffer = uv_buf_init(bytes, sizeof bytes);
  uv_loop_t *loop = uv_default_loop();
  EXPECT_OK(uv_os_setenv("UV_THREADPOOL_SIZE", "1"));
  if (argc == 0)
    return uv_fs_write(loop, &requests[0], STDOUT_FILENO, &buffer, 1, -1, uv_fs_req_cleanup);
  EXPECT_OK(uv_fs_read(loop, &requests[0], STDIN_FILENO, &buffer, 1, -1, uv_fs_req_cleanup));
  return uv_fs_mkdir(loop, &requests[1], "made", 0700, uv_fs_req_cleanup);
}

enum {
  LONGER_THAN_EXIT_WAITS_FOR_A_READ = 500
};

TEST(exit_waits_for_a_blocked_write) {
  static struct job job;
  static char space[1 << 16];
  int ends[2];
  size_t total = 0;
  EXPECT_OK(uv_pipe(ends, 0, 0));
  job_prepare(&job, child_command("leave_a_change_behind", NULL));
  job_inherit(&job, STDOUT_FILENO, ends[1]);
  EXPECT_OK(uv_spawn(loop, &job.process, &job.options));
  EXPECT_OK(close(ends[1]));
  uv_sleep(LONGER_THAN_EXIT_WAITS_FOR_A_READ);
  for (ssize_t size; (size = read(ends[0], space, sizeof space)) != 0;)
    total += size > 0 ? (size_t)size : 0;
  EXPECT_EQ(total, 1 << 20);
  EXPECT_OK(close(ends[0]));
  RUN_UNTIL(loop, job.exits);
  close_all(loop);
}

TEST(exit_waits_for_a_change_that_is_queued_behind_a_blocked_read) {
  static struct job job;
  job_prepare(&job, child_command("leave_a_change_behind", "read", NULL));
  EXPECT_OK(job_start(&job));
  uv_sleep(LONGER_THAN_EXIT_WAITS_FOR_A_READ);
  job_finish(&job);
  EXPECT_OK(access("made", F_OK));
}

static void need_threads_after_fork(void) {
  SKIP_IF(under_sanitizer() || under_qemu(), "a forked child cannot make threads here");
}

/* Runs `body` in a forked child, which must also be able to exit. */
static void in_forked_child(uv_loop_t *loop, void (*body)(uv_loop_t *loop)) {
  int status;
  pid_t child = fork();
  if (child == 0) {
    EXPECT_OK(uv_loop_fork(loop));
    body(loop);
    exit(0);
  }
  EXPECT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

static void do_a_job(uv_loop_t *loop) {
  uv_work_t request = {0};
  EXPECT_OK(uv_queue_work(loop, &request, empty_job, note_work));
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  EXPECT_NOTES("work:ok");
}

TEST(a_forked_child_gets_a_pool_of_its_own) {
  need_threads_after_fork();
  do_a_job(loop);
  in_forked_child(loop, do_a_job);
  do_a_job(loop);
}

static void expect_cancellation(uv_loop_t *loop) {
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  EXPECT_NOTES("running:work:ECANCELED waiting:work:ECANCELED");
  do_a_job(loop);
}

TEST(jobs_in_flight_stay_the_parent_s_and_are_cancelled_in_a_forked_child) {
  DIFFERS("fork-cancels-jobs");
  need_threads_after_fork();
  static uv_work_t running = {.data = "running"};
  static uv_work_t waiting = {.data = "waiting"};
  EXPECT_OK(uv_os_setenv("UV_THREADPOOL_SIZE", "1"));
  EXPECT_OK(uv_queue_work(loop, &running, blocked_job, note_work));
  EXPECT_OK(uv_queue_work(loop, &waiting, empty_job, note_work));
  gate_await(1);
  in_forked_child(loop, expect_cancellation);
  gate_open();
  AWAIT_NOTES(loop, "running:work:ok waiting:work:ok");
}

/* The child has no worker, so all that it will ever be told of its jobs is there already. */
static void run_dry(uv_loop_t *loop) {
  for (int turn = 0; uv_run(loop, UV_RUN_NOWAIT); turn++)
    EXPECT_LT(turn, 10000);
}

static atomic_bool paused;

static void pause_worker(int signum) {
  (void)signum;
  paused = true;
  (void)poll(NULL, 0, 3);
}

/* The timer's signal stops the worker at some point among the jobs that follow. */
static void start_timer(uv_work_t *request) {
  sigset_t alarm;
  (void)request;
  EXPECT_OK(sigemptyset(&alarm) | sigaddset(&alarm, SIGALRM));
  EXPECT_OK(pthread_sigmask(SIG_UNBLOCK, &alarm, NULL));
  EXPECT_OK(setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 50}, NULL));
}

TEST(a_forked_child_hears_of_every_job_even_one_that_was_just_finishing) {
  DIFFERS("fork-cancels-jobs");
  need_threads_after_fork();
  static uv_work_t jobs[4000];
  sigset_t alarm;
  EXPECT_OK(uv_os_setenv("UV_THREADPOOL_SIZE", "1"));
  EXPECT_OK(sigemptyset(&alarm) | sigaddset(&alarm, SIGALRM));
  EXPECT_OK(pthread_sigmask(SIG_BLOCK, &alarm, NULL));
  EXPECT_OK(sigaction(SIGALRM, &(struct sigaction){.sa_handler = pause_worker}, NULL));
  for (int round = 0; round < 40; round++) {
    paused = false;
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
      EXPECT_OK(uv_queue_work(loop, &jobs[i], i == 2000 ? start_timer : empty_job, NULL));
    SLEEP_UNTIL(paused);
    in_forked_child(loop, run_dry);
    EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  }
}

static void note_flush(uv_fs_t *request) {
  EXPECT(request->result == 0 || request->result == UV_ECANCELED);
  note("flush");
  uv_fs_req_cleanup(request);
}

static void await_flush(uv_loop_t *loop) {
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  EXPECT_NOTES("flush");
}

TEST(a_forked_child_hears_of_a_request_that_io_uring_had) {
  DIFFERS("fork-cancels-jobs");
  need_threads_after_fork();
  uv_fs_t request;
  int file = open("file", O_WRONLY | O_CREAT, 0600);
  EXPECT_OK(uv_os_setenv("XUV_IO_URING", "1"));
  EXPECT_OK(uv_fs_fsync(loop, &request, file, note_flush));
  in_forked_child(loop, await_flush);
  await_flush(loop);
  EXPECT_OK(close(file));
}
