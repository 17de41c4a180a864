/* The stack of a stuck callback, which must not notice that it is taken; and a fork. */
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "watchdog.h"

static int wake[2];

static void hear_and_wake(uv_loop_t *loop, const xuv_notice_t *notice) {
  hear(loop, notice);
  if (notice->type == XUV_NOTICE_STACK && heard_of(XUV_NOTICE_STACK) == 1)
    EXPECT_EQ(write(wake[1], "x", 1), 1);
}

/* A signal handler would end this with EINTR. */
static void poll_for_stack(uv_timer_t *timer) {
  (void)timer;
  EXPECT_EQ(poll(&(struct pollfd){wake[0], POLLIN, 0}, 1, -1), 1);
}

TEST(a_callback_that_waits_is_not_interrupted_for_its_stack) {
  SKIP_IF(under_qemu(), "the tool has threads and memory of its own");
  EXPECT_OK(pipe(wake));
  EXPECT_OK(xuv_watchdog_start(loop, &(xuv_watchdog_options_t){100 * MS, 0, hear_and_wake, {0}}));
  run_timer(loop, poll_for_stack, 0);
  EXPECT_OK(xuv_watchdog_stop(loop));
  EXPECT_WITHIN(heard, "    maybe in poll_for_stack\n");
  EXPECT_OK(close(wake[0]) || close(wake[1]));
}

static void fail_on_signal(int signum) {
  _exit(signum);
}

static void spin_past_report(uv_timer_t *timer) {
  (void)timer;
  while (heard_of(XUV_NOTICE_STUCK) == 0)
    continue;
  for (uint64_t end = uv_hrtime() + 30 * MS; uv_hrtime() < end;)
    continue;
}

TEST(the_signal_is_left_as_the_program_had_it) {
  void (*const actions[])(int) = {SIG_DFL, fail_on_signal};
  for (size_t i = 0; i < COUNT_OF(actions); i++) {
    EXPECT(signal(SIGURG, actions[i]) != SIG_ERR);
    atomic_store(&notices[XUV_NOTICE_STUCK], 0);
    watch(loop, MS, 0);
    run_timer(loop, spin_past_report, 0);
    EXPECT_OK(xuv_watchdog_stop(loop));
    EXPECT(signal(SIGURG, SIG_DFL) == actions[i]);
  }
}

TEST(a_forked_child_gets_a_watchdog_with_uv_loop_fork_and_may_close_without) {
  SKIP_IF(under_sanitizer() || under_qemu(), "no threads after a threaded process forks");
  watch(loop, 5 * MS, 0);
  take_time(2 * MS);
  for (int renews = 0; renews < 2; renews++) {
    int status;
    pid_t child = fork();
    if (child == 0 && renews) {
      EXPECT_OK(uv_loop_fork(loop));
      run_timer(loop, wait_for_report, 0);
    }
    if (child == 0)
      _exit(uv_loop_close(loop));
    EXPECT_EQ(waitpid(child, &status, 0), child);
    EXPECT_EQ(status, 0);
  }
}
