/* Diagnostics when the system runs out of something, and across a fork. */
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "network.h"
#include "trace.h"

static rlim_t set_soft_limit(int resource, rlim_t value) {
  struct rlimit limit;
  EXPECT_OK(getrlimit(resource, &limit));
  rlim_t old = limit.rlim_cur;
  limit.rlim_cur = value;
  EXPECT_OK(setrlimit(resource, &limit));
  return old;
}

static char trouble[512];
static int troubles;

static void keep_trouble(uv_loop_t *loop, const xuv_notice_t *notice) {
  EXPECT_EQ(notice->type, XUV_NOTICE_TROUBLE);
  EXPECT_ERROR(notice->error, UV_EMFILE);
  EXPECT(notice->handle == loop->data);
  (void)snprintf(trouble, sizeof trouble, "%s", notice->text);
  troubles++;
}

TEST(a_listener_out_of_descriptors_is_noticed_at_most_once_a_second) {
  uv_tcp_t server;
  uv_tcp_t client;
  uv_connect_t connect;
  char address[32];
  int port = tcp_listener(loop, &server, note_connection);
  loop->data = &server;
  EXPECT_OK(xuv_observe(loop, &(xuv_observe_options_t){.notice_cb = keep_trouble}));
  EXPECT_OK(uv_tcp_init(loop, &client) || uv_tcp_connect(&connect, &client, loopback(port), NULL));
  int first_free = dup(2);
  EXPECT_OK(close(first_free));
  uint64_t began = uv_hrtime();
  rlim_t usual = set_soft_limit(RLIMIT_NOFILE, (rlim_t)first_free);
  RUN_UNTIL(loop, troubles > 0);
  run_for(loop, 250);
  set_soft_limit(RLIMIT_NOFILE, usual);
  AWAIT_NOTES(loop, "connection:ok");

  EXPECT_LE(troubles, 1 + (uv_hrtime() - began) / (1000 * MS));
  (void)snprintf(address, sizeof address, "listening on 127.0.0.1:%d", port);
  EXPECT_WITHIN(trouble, "cannot accept a connection: too many open files");
  EXPECT_WITHIN(trouble, address);
  close_all(loop);
}

TEST(a_trace_that_runs_out_of_room_stays_whole_and_the_loop_goes_on) {
  uv_idle_t idle = {0};
  EXPECT(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
  EXPECT_OK(xuv_trace_start("out.json") || xuv_observe(loop, &(xuv_observe_options_t){0}));
  rlim_t usual = set_soft_limit(RLIMIT_FSIZE, 100000);
  EXPECT_OK(uv_idle_init(loop, &idle) || uv_idle_start(&idle, note_idle));
  for (int turn = 0; turn < 1500; turn++)
    AWAIT_NOTES(loop, "idle");
  set_soft_limit(RLIMIT_FSIZE, usual);
  EXPECT_ERROR(xuv_trace_stop(), UV_EFBIG);
  EXPECT_GT(count_of(whole_trace("out.json"), "\"cat\":\"callback\""), 100);
  close_all(loop);
}

TEST(a_forked_child_has_a_file_of_its_own) {
  char path[64];
  int status;
  EXPECT_OK(xuv_trace_start("out.json") || xuv_observe(loop, &(xuv_observe_options_t){0}));
  run_timer(loop, note_timer, 0);
  pid_t child = fork();
  if (child == 0) {
    EXPECT_OK(uv_loop_fork(loop));
    run_timer(loop, note_timer, 0);
    run_timer(loop, note_timer, 0);
    exit(0);
  }
  EXPECT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  EXPECT_OK(xuv_trace_stop());
  (void)snprintf(path, sizeof path, "out.%d.json", (int)child);
  EXPECT_EQ(count_of(whole_trace("out.json"), "\"name\":\"timer\""), 1);
  EXPECT_EQ(count_of(whole_trace(path), "\"name\":\"timer\""), 2);
}
