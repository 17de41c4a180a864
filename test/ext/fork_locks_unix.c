/* A fork while another thread is in a call that takes one of the library's locks. */
#include "test.h"

#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  FORKS = 30
};

static atomic_bool is_over;
static void (*call)(uv_loop_t *loop);

static void keep_calling(void *loop) {
  while (!is_over)
    call(loop);
}

static void expect_children_can_make(void (*locking_call)(uv_loop_t *loop), uv_loop_t *loop) {
  SKIP_IF(under_tsan() || under_qemu(), "no threads after a threaded process forks");
  uv_thread_t thread;
  call = locking_call;
  call(loop);
  is_over = false;
  EXPECT_OK(uv_thread_create(&thread, keep_calling, loop));
  for (int i = 0; i < FORKS; i++) {
    int status;
    pid_t child = fork();
    EXPECT_GE(child, 0);
    if (child == 0) {
      alarm(3);
      EXPECT_OK(uv_loop_fork(loop));
      call(loop);
      _exit(0);
    }
    EXPECT_EQ(waitpid(child, &status, 0), child);
    EXPECT_EQ(status, 0);
  }
  is_over = true;
  EXPECT_OK(uv_thread_join(&thread));
}

static void ask_for_idle_time(uv_loop_t *loop) {
  (void)uv_metrics_idle_time(loop);
}

TEST(a_child_can_ask_for_the_idle_time) {
  expect_children_can_make(ask_for_idle_time, loop);
}

static void set_title(uv_loop_t *loop) {
  (void)loop;
  if (uv_set_process_title("worker") != 0)
    abort();
}

TEST(a_child_can_set_its_title) {
  static char command_line[] = "program";
  uv_setup_args(1, (char *[]){command_line, NULL});
  expect_children_can_make(set_title, loop);
}

/* The parent has just one thread in it too, so UV_EBUSY can come only from the fork. */
static void reset_terminal(uv_loop_t *loop) {
  (void)loop;
  if (uv_tty_reset_mode() != 0)
    abort();
}

TEST(a_child_can_reset_the_terminal) {
  expect_children_can_make(reset_terminal, loop);
}
