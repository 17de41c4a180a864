/* The loop on Unix: embedding it in another, signals during its wait, and fork. */
#include "network.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static uv_async_t async;
static uv_timer_t timer;
static uv_pipe_t near, far;
static volatile sig_atomic_t interruptions;

static bool backend_is_ready(uv_loop_t *loop, int timeout) {
  struct pollfd backend = {.fd = uv_backend_fd(loop), .events = POLLIN};
  return poll(&backend, 1, timeout) == 1;
}

/* Drives the loop as an embedder does, until something is noted. */
static void embed(uv_loop_t *loop) {
  while (!*notes()) {
    backend_is_ready(loop, uv_backend_timeout(loop));
    uv_run(loop, UV_RUN_NOWAIT);
  }
}

static void send_async(void *handle) {
  EXPECT_OK(uv_async_send(handle));
}

TEST(the_backend_descriptor_is_not_inherited) {
  EXPECT_EQ(fcntl(uv_backend_fd(loop), F_GETFD), FD_CLOEXEC);
}

TEST(an_async_send_reaches_the_backend_descriptor_outside_run) {
  EXPECT_OK(uv_async_init(loop, &async, note_async));
  uv_run(loop, UV_RUN_NOWAIT);
  for (int round = 0; round < 3; round++) {
    uv_thread_t thread;
    EXPECT(!backend_is_ready(loop, 0));
    EXPECT_OK(uv_thread_create(&thread, send_async, &async));
    EXPECT(backend_is_ready(loop, -1));
    EXPECT_OK(uv_thread_join(&thread));
    uv_run(loop, UV_RUN_NOWAIT);
    EXPECT_NOTES("async");
  }
  close_all(loop);
}

static void do_nothing(uv_work_t *work) {
  (void)work;
}

static void note_work(uv_work_t *work, int status) {
  note_status(work->data, "work", status);
}

TEST(an_embedded_loop_sees_timers_reads_and_work) {
  uv_work_t work = {0};
  pipe_pair(loop, &near, &far, 0);
  EXPECT_OK(uv_read_start(STREAM_OF(&far), lend_buffer, note_read));
  for (int round = 0; round < 2; round++) {
    EXPECT_EQ(uv_try_write(STREAM_OF(&near), text_buffer("x"), 1), 1);
    embed(loop);
    EXPECT_NOTES("read:x");
  }
  EXPECT_OK(uv_timer_init(loop, &timer));
  EXPECT_OK(uv_timer_start(&timer, note_timer, 5, 0));
  embed(loop);
  EXPECT_NOTES("timer");
  EXPECT_OK(uv_queue_work(loop, &work, do_nothing, note_work));
  embed(loop);
  EXPECT_NOTES("work:ok");
  close_all(loop);
}

static void count_interruption(int number) {
  (void)number;
  interruptions++;
}

static void interrupt_every(long microseconds) {
  struct sigaction action = {.sa_handler = count_interruption};
  struct itimerval interval = {{0, microseconds}, {0, microseconds}};
  EXPECT_EQ(sigaction(SIGALRM, &action, NULL), 0);
  EXPECT_EQ(setitimer(ITIMER_REAL, &interval, NULL), 0);
}

TEST(signals_do_not_keep_a_timer_from_firing) {
  EXPECT_OK(uv_timer_init(loop, &timer));
  EXPECT_OK(uv_timer_start(&timer, note_timer, 40, 0));
  interrupt_every(3000);
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  interrupt_every(0);
  EXPECT_NOTES("timer");
  close_all(loop);
}

TEST(only_sigprof_can_be_blocked_during_the_wait) {
  sigset_t mask;
  EXPECT_ERROR(uv_loop_configure(loop, UV_LOOP_BLOCK_SIGNAL, SIGINT), UV_EINVAL);
  EXPECT_OK(uv_loop_configure(loop, UV_LOOP_BLOCK_SIGNAL, SIGPROF));
  run_for(loop, 5);
  EXPECT_EQ(pthread_sigmask(SIG_BLOCK, NULL, &mask), 0);
  EXPECT(!sigismember(&mask, SIGPROF));
}

static void send_from_handler(int number) {
  (void)number;
  uv_async_send(&async); /* NOLINT(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp) */
}

TEST(a_signal_handler_may_send_an_async) {
  struct sigaction action = {.sa_handler = send_from_handler};
  struct itimerval soon = {{0, 0}, {0, 5000}};
  EXPECT_OK(uv_async_init(loop, &async, note_async));
  EXPECT_EQ(sigaction(SIGALRM, &action, NULL), 0);
  EXPECT_EQ(setitimer(ITIMER_REAL, &soon, NULL), 0);
  AWAIT_NOTES(loop, "async");
  close_all(loop);
}

static void in_forked_child(uv_loop_t *loop, void (*body)(uv_loop_t *loop)) {
  int status;
  pid_t child = fork();
  EXPECT_GE(child, 0);
  if (child == 0) {
    EXPECT_OK(uv_loop_fork(loop));
    body(loop);
    close_all(loop);
    EXPECT_OK(uv_loop_close(loop));
    _exit(0);
  }
  EXPECT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

static void use_each_handle(uv_loop_t *loop) {
  EXPECT_EQ(uv_try_write(STREAM_OF(&near), text_buffer("x"), 1), 1);
  AWAIT_NOTES(loop, "read:x");
  EXPECT_OK(uv_async_send(&async));
  AWAIT_NOTES(loop, "async");
  EXPECT_OK(uv_timer_start(&timer, note_timer, 1, 0));
  AWAIT_NOTES(loop, "timer");
}

TEST(handles_work_in_a_forked_child_and_afterwards_in_the_parent) {
  pipe_pair(loop, &near, &far, 0);
  EXPECT_OK(uv_read_start(STREAM_OF(&far), lend_buffer, note_read));
  EXPECT_OK(uv_async_init(loop, &async, note_async));
  EXPECT_OK(uv_timer_init(loop, &timer));
  use_each_handle(loop);
  in_forked_child(loop, use_each_handle);
  use_each_handle(loop);
  close_all(loop);
}

static void use_the_pool(uv_loop_t *loop) {
  uv_work_t work = {0};
  EXPECT_OK(uv_queue_work(loop, &work, do_nothing, note_work));
  AWAIT_NOTES(loop, "work:ok");
}

TEST(the_pool_works_in_a_forked_child) {
  SKIP_IF(under_sanitizer() || under_qemu(), "no threads after a threaded process forks");
  use_the_pool(loop);
  in_forked_child(loop, use_the_pool);
  use_the_pool(loop);
}
