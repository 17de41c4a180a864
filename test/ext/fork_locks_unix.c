/* A fork while another thread is in a call that takes one of the library's locks. */
#include "test.h"

#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xuv.h>

enum {
  FORKS = 30,
  SOCKETS = 4,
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

static void open_sockets(xuv_host_t *host, void *handles) {
  for (uv_udp_t *udp = handles; udp < (uv_udp_t *)handles + SOCKETS; udp++)
    if (uv_udp_init_ex(xuv_host_loop(host), udp, AF_INET) != 0)
      abort();
}

static void simulate(uv_loop_t *loop) {
  uv_udp_t handles[SOCKETS];
  xuv_world_t *world;
  xuv_host_options_t options = {.name = "host", .start_cb = open_sockets, .data = handles};
  (void)loop;
  if (xuv_world_create(&world, 1) || xuv_host_create(world, NULL, &options) ||
      xuv_world_destroy(world))
    abort();
}

TEST(a_child_can_open_simulated_sockets) {
  SKIP_IF(under_sanitizer(), "no threads after a threaded process forks");
  expect_children_can_make(simulate, loop);
}
