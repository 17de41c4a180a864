/* The delivery of Unix signals. */
#include "test.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static uv_signal_t first = {.data = "first"};
static uv_signal_t second = {.data = "second"};

static void note_signal(uv_signal_t *handle, int signum) {
  EXPECT(uv_is_active(HANDLE_OF(handle)));
  note("%s:%d", (char *)handle->data, signum == SIGUSR1 ? 1 : 2);
}

static void note_and_close(uv_signal_t *handle, int signum) {
  note_signal(handle, signum);
  CLOSE(handle, NULL);
}

static void watch(uv_signal_t *handle, uv_signal_cb cb, int signum) {
  EXPECT_OK(uv_signal_init(test_loop(), handle));
  EXPECT_OK(uv_signal_start(handle, cb, signum));
}

static void watch_once(uv_signal_t *handle, int signum) {
  EXPECT_OK(uv_signal_init(test_loop(), handle));
  EXPECT_OK(uv_signal_start_oneshot(handle, note_signal, signum));
}

static void raise_and_run(int signum) {
  EXPECT_OK(raise(signum));
  uv_run(test_loop(), UV_RUN_NOWAIT);
}

static bool is_default(int signum) {
  struct sigaction action;
  EXPECT_OK(sigaction(signum, NULL, &action));
  return action.sa_handler == SIG_DFL;
}

TEST(each_signal_is_one_callback_on_the_loop) {
  watch(&first, note_signal, SIGUSR1);
  EXPECT_OK(raise(SIGUSR1));
  EXPECT_NOTES("");
  raise_and_run(SIGUSR1);
  EXPECT_NOTES("first:1 first:1");
  close_all(loop);
}

TEST(signals_come_in_the_order_they_arrived) {
  watch(&first, note_signal, SIGUSR1);
  watch(&second, note_signal, SIGUSR2);
  EXPECT_OK(raise(SIGUSR2));
  raise_and_run(SIGUSR1);
  EXPECT_NOTES("second:2 first:1");
  close_all(loop);
}

TEST(every_handle_of_a_signal_is_called) {
  watch(&first, note_and_close, SIGUSR1);
  watch(&second, note_and_close, SIGUSR1);
  raise_and_run(SIGUSR1);
  EXPECT(strstr(notes(), "first:1") && strstr(notes(), "second:1"));
}

TEST(a_handle_does_not_get_what_came_before_its_start) {
  watch(&first, note_signal, SIGUSR1);
  EXPECT_OK(raise(SIGUSR1));
  watch(&second, note_signal, SIGUSR1);
  uv_run(loop, UV_RUN_NOWAIT);
  EXPECT_NOTES("first:1");
  close_all(loop);
}

TEST(a_waiting_signal_is_dropped_by_a_stop_a_change_or_a_close) {
  watch(&first, note_signal, SIGUSR1);
  EXPECT_OK(raise(SIGUSR1));
  EXPECT_OK(uv_signal_start(&first, note_signal, SIGUSR2));
  uv_run(loop, UV_RUN_NOWAIT);
  watch(&second, note_signal, SIGUSR1);
  EXPECT_OK(raise(SIGUSR1));
  EXPECT_OK(uv_signal_stop(&second));
  uv_run(loop, UV_RUN_NOWAIT);
  EXPECT_OK(uv_signal_start(&second, note_signal, SIGUSR1));
  uv_run(loop, UV_RUN_NOWAIT);
  EXPECT_OK(raise(SIGUSR2));
  close_all(loop);
  EXPECT_NOTES("");
}

TEST(a_waiting_signal_survives_a_restart) {
  watch(&first, note_signal, SIGUSR1);
  EXPECT_OK(raise(SIGUSR1));
  EXPECT_OK(uv_signal_stop(&first));
  EXPECT_OK(uv_signal_start(&first, note_signal, SIGUSR1));
  uv_run(loop, UV_RUN_NOWAIT);
  EXPECT_NOTES("first:1");
  close_all(loop);
}

TEST(starting_again_changes_only_the_callback) {
  watch(&first, note_and_close, SIGUSR1);
  EXPECT_OK(uv_signal_start_oneshot(&first, note_signal, SIGUSR1));
  raise_and_run(SIGUSR1);
  EXPECT(uv_is_active(HANDLE_OF(&first)));
  close_all(loop);
}

TEST(a_callback_that_closes_its_handle_is_the_last) {
  watch(&first, note_and_close, SIGUSR1);
  EXPECT_OK(raise(SIGUSR1));
  raise_and_run(SIGUSR1);
  EXPECT_NOTES("first:1");
}

TEST(the_default_action_returns_with_the_last_stop) {
  watch(&first, note_signal, SIGUSR1);
  watch(&second, note_signal, SIGUSR1);
  EXPECT_OK(uv_signal_stop(&first));
  EXPECT(!is_default(SIGUSR1));
  EXPECT_OK(uv_signal_stop(&second));
  EXPECT(is_default(SIGUSR1));
  close_all(loop);
}

static volatile sig_atomic_t foreign_calls;

static void count_call(int signum, siginfo_t *details, void *context) {
  (void)context;
  foreign_calls += details->si_signo == signum;
}

static void install_foreign_handler(int signum) {
  struct sigaction action = {.sa_flags = SA_SIGINFO};
  action.sa_sigaction = count_call;
  EXPECT_OK(sigaction(signum, &action, NULL));
}

TEST(the_earlier_action_returns_with_the_last_stop) {
  DIFFERS("signal-restored");
  EXPECT(signal(SIGPIPE, SIG_IGN) != SIG_ERR);
  install_foreign_handler(SIGUSR1);
  watch(&first, note_signal, SIGPIPE);
  watch_once(&second, SIGPIPE);
  EXPECT_OK(uv_signal_start(&first, note_signal, SIGUSR1));
  raise_and_run(SIGUSR1);
  EXPECT_NOTES("first:1");
  close_all(loop);
  EXPECT_OK(raise(SIGPIPE));
  EXPECT_OK(raise(SIGUSR1));
  EXPECT_EQ(foreign_calls, 1);
}

TEST(a_one_shot_handle_never_exposes_a_signal_that_was_ignored) {
  DIFFERS("signal-restored");
  EXPECT(signal(SIGUSR1, SIG_IGN) != SIG_ERR);
  watch_once(&first, SIGUSR1);
  EXPECT_OK(raise(SIGUSR1));
  raise_and_run(SIGUSR1);
  raise_and_run(SIGUSR1);
  EXPECT_NOTES("first:1");
  close_all(loop);
}

TEST(a_handler_that_was_set_over_ours_outlasts_the_stop) {
  DIFFERS("signal-restored");
  watch(&first, note_signal, SIGUSR1);
  install_foreign_handler(SIGUSR1);
  close_all(loop);
  EXPECT_OK(raise(SIGUSR1));
  EXPECT_EQ(foreign_calls, 1);
}

TEST(sigchld_is_not_ignored_again_for_that_would_lose_exit_statuses) {
  EXPECT(signal(SIGCHLD, SIG_IGN) != SIG_ERR);
  watch(&first, note_signal, SIGCHLD);
  close_all(loop);
  EXPECT(is_default(SIGCHLD));
}

TEST(a_signal_that_cannot_be_caught_is_refused_and_stops_the_handle) {
  watch(&first, note_signal, SIGUSR1);
  EXPECT_ERROR(uv_signal_start(&first, note_signal, SIGKILL), UV_EINVAL);
  EXPECT_ERROR(uv_signal_start(&first, note_signal, SIGSTOP), UV_EINVAL);
  EXPECT(!uv_is_active(HANDLE_OF(&first)));
  close_all(loop);
}

TEST(a_one_shot_handle_resets_the_action_when_the_signal_arrives) {
  watch_once(&first, SIGUSR1);
  EXPECT_OK(raise(SIGUSR1));
  EXPECT(under_tsan() || is_default(SIGUSR1));
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT_NOTES("first:1");
  EXPECT_OK(uv_signal_start_oneshot(&first, note_signal, SIGUSR1));
  raise_and_run(SIGUSR1);
  EXPECT_NOTES("first:1");
  close_all(loop);
}

TEST(a_one_shot_handle_does_not_disturb_a_lasting_one) {
  watch_once(&second, SIGUSR1);
  watch(&first, note_signal, SIGUSR1);
  EXPECT_OK(raise(SIGUSR1));
  raise_and_run(SIGUSR1);
  EXPECT_EQ(strlen(notes()), strlen("first:1 first:1 second:1"));
  EXPECT(!uv_is_active(HANDLE_OF(&second)));

  EXPECT_OK(uv_signal_start_oneshot(&second, note_signal, SIGUSR1));
  EXPECT_OK(uv_signal_stop(&first));
  EXPECT_OK(raise(SIGUSR1));
  EXPECT(under_tsan() || is_default(SIGUSR1));
  close_all(loop);
}

static void note_readable(uv_poll_t *poll, int status, int events) {
  (void)status, (void)events;
  note("readable");
  CLOSE(poll, NULL);
}

TEST(signals_come_after_the_io_of_their_batch) {
  int ends[2];
  uv_poll_t poll;
  EXPECT_OK(pipe(ends));
  EXPECT_OK(uv_poll_init(loop, &poll, ends[0]));
  EXPECT_OK(uv_poll_start(&poll, UV_READABLE, note_readable));
  watch(&first, note_and_close, SIGUSR1);
  uv_run(loop, UV_RUN_NOWAIT);
  EXPECT_OK(raise(SIGUSR1));
  EXPECT_EQ(write(ends[1], "x", 1), 1);
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT_NOTES("readable first:1");
}

TEST(catching_a_signal_preserves_errno) {
  watch(&first, note_signal, SIGUSR1);
  errno = EDOM;
  EXPECT_OK(raise(SIGUSR1));
  EXPECT_EQ(errno, EDOM);
  close_all(loop);
}

TEST(a_forked_loop_gets_its_own_signals_only) {
  int status;
  watch(&first, note_signal, SIGUSR1);
  watch(&second, note_signal, SIGUSR2);
  EXPECT_OK(raise(SIGUSR1));
  pid_t copy = fork();
  if (copy == 0) {
    EXPECT_OK(uv_loop_fork(loop));
    raise_and_run(SIGUSR2);
    EXPECT_NOTES("second:2");
    _exit(0);
  }
  EXPECT_EQ(waitpid(copy, &status, 0), copy);
  EXPECT_EQ(status, 0);
  uv_run(loop, UV_RUN_ONCE);
  EXPECT_NOTES("first:1");
  close_all(loop);
}

static void close_handle(uv_signal_t *handle, int signum) {
  (void)signum;
  CLOSE(handle, NULL);
}

static void wait_for_signal(void *ready) {
  uv_loop_t loop;
  uv_signal_t handle;
  EXPECT_OK(uv_loop_init(&loop));
  EXPECT_OK(uv_signal_init(&loop, &handle));
  EXPECT_OK(uv_signal_start(&handle, close_handle, SIGUSR1));
  uv_sem_post(ready);
  EXPECT_EQ(uv_run(&loop, UV_RUN_DEFAULT), 0);
  EXPECT_OK(uv_loop_close(&loop));
}

static void run_threads_until_signalled(int signals) {
  uv_sem_t ready;
  uv_thread_t threads[4];
  EXPECT_OK(uv_sem_init(&ready, 0));
  for (size_t i = 0; i < COUNT_OF(threads); i++) {
    EXPECT_OK(uv_thread_create(&threads[i], wait_for_signal, &ready));
    uv_sem_wait(&ready);
  }
  for (int i = 0; i < signals; i++)
    EXPECT_OK(raise(SIGUSR1));
  for (size_t i = 0; i < COUNT_OF(threads); i++)
    EXPECT_OK(uv_thread_join(&threads[i]));
  uv_sem_destroy(&ready);
}

TEST(one_signal_reaches_the_loops_of_every_thread) {
  run_threads_until_signalled(1);
}

TEST(loops_may_come_and_go_while_signals_arrive) {
  watch(&first, note_signal, SIGUSR1);
  for (int round = 0; round < 10; round++)
    run_threads_until_signalled(200);
  close_all(loop);
}

TEST(lasting_handles_are_called_first_and_by_address) {
  uv_signal_t handles[] = {{.data = "a"}, {.data = "b"}, {.data = "c"}};
  watch_once(&handles[0], SIGUSR1);
  watch(&handles[2], note_signal, SIGUSR1);
  watch(&handles[1], note_signal, SIGUSR1);
  raise_and_run(SIGUSR1);
  EXPECT_NOTES("b:1 c:1 a:1");
  close_all(loop);
}

TEST(a_handle_that_was_one_shot_can_be_started_to_last) {
  DIFFERS("one-shot-per-start");
  watch_once(&first, SIGUSR1);
  raise_and_run(SIGUSR1);
  EXPECT_OK(uv_signal_start(&first, note_signal, SIGUSR1));
  raise_and_run(SIGUSR1);
  raise_and_run(SIGUSR1);
  EXPECT_NOTES("first:1 first:1 first:1");
  close_all(loop);
}
