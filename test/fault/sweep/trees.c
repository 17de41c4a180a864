/* Scenarios for process trees and real pipes. Faults reach the keeper too, since it is a fork. */
#include <errno.h>
#include <signal.h>
#include <xuv.h>

#include "scenario.h"

static uv_process_t process;
static uv_pipe_t input, output;
static struct inbox inbox;
static bool has_exited;

/* A keeper that loses its channel kills the tree. */
static void on_exited(uv_process_t *handle, int64_t status, int signum) {
  (void)handle;
  EXPECT(!has_exited && (signum == 0 || fault_has_harmed()));
  has_exited = true;
  if (observe(status, "an exit"))
    EXPECT_EQ(status, 0);
}

static void start_tree(uv_loop_t *loop) {
  char *arguments[] = {"/bin/cat", NULL};
  uv_stdio_container_t stdio[] = {
      {UV_CREATE_PIPE | UV_READABLE_PIPE | XUV_REAL_PIPE, {STREAM_OF(&input)}},
      {UV_CREATE_PIPE | UV_WRITABLE_PIPE | XUV_REAL_PIPE, {STREAM_OF(&output)}}};
  uv_process_options_t options = {
      on_exited,     arguments[0], arguments, (char *[]){NULL}, .stdio_count = COUNT_OF(stdio),
      .stdio = stdio};
  EXPECT_OK(uv_pipe_init(loop, &input, 0));
  EXPECT_OK(uv_pipe_init(loop, &output, 0));
  has_exited = false;
  allow_error(UV_ECHILD);
  allow_error(UV_ESRCH);
  faults_begin();
  MUST(xuv_spawn_tree(loop, &process, &options, NULL));
  TRY(start_reading(&output, &inbox));
}

SCENARIO(trees_that_end) {
  start_tree(loop);
  CLOSE(&input, NULL);
  AWAIT(has_exited && inbox.ended);
}

/* As a group, since a search of /proc makes as many calls as the machine has processes. */
SCENARIO(trees_that_are_signalled_and_closed) {
  inject_refusal(CALL_prctl, EPERM);
  start_tree(loop);
  MUST(uv_process_kill(&process, SIGCONT));
}
