/* Scenarios for chaos, the watchdog and a trace that comes round. */
#include <stdatomic.h>
#include <xuv.h>

#include "scenario.h"

static void on_exit_of(uv_process_t *process, int64_t status, int signum) {
  (void)signum;
  observe(status < 0 ? status : 0, "an exit");
  process->data = process;
}

static void on_large_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  (void)buffer;
  if (observe(size < 0 ? size : 0, "a read"))
    *(size_t *)stream->data += (size_t)size;
}

static void lend(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  static char room[1 << 16];
  (void)handle, (void)suggested;
  *buffer = uv_buf_init(room, sizeof room);
}

static void after_stat(uv_fs_t *request) {
  complete_request(request, request->result, "a stat");
  uv_fs_req_cleanup(request);
}

SCENARIO(chaotic_loops) {
  static char bytes[20000];
  static uv_pipe_t ends[2];
  static uv_write_t write;
  static uv_fs_t stat;
  static uv_process_t child;
  static size_t received;
  uv_os_sock_t sockets[2];
  EXPECT(xuv_default_pool());
  EXPECT_OK(uv_socketpair(SOCK_STREAM, 0, sockets, 0, 0));
  for (int i = 0; i < 2; i++)
    EXPECT_OK(uv_pipe_init(loop, &ends[i], 0) || uv_pipe_open(&ends[i], sockets[i]));
  char *command[] = {"true", NULL};
  child.data = NULL;
  EXPECT_OK(
      uv_spawn(loop, &child,
               &(uv_process_options_t){.exit_cb = on_exit_of, .file = "true", .args = command}));
  own_child(child.pid);
  received = 0;
  ends[1].data = &received;
  faults_begin();
  TRY(xuv_chaos_start(loop, 2));
  MUST(uv_read_start(STREAM_OF(&ends[1]), lend, on_large_read));
  uv_buf_t all = uv_buf_init(bytes, sizeof bytes);
  TRY(REQUEST(&write, uv_write(&write, STREAM_OF(&ends[0]), &all, 1, on_write)));
  TRY(REQUEST(&stat, uv_fs_stat(loop, &stat, ".", after_stat)));
  await_requests();
  AWAIT(received == sizeof bytes && child.data);
}

static atomic_bool is_reported;

static void on_notice(uv_loop_t *loop, const xuv_notice_t *notice) {
  (void)loop;
  if (notice->type == XUV_NOTICE_STUCK)
    atomic_store(&is_reported, true);
  else
    inject_shield = 1; /* on the watchdog's thread: naming each call of a stack is the same again */
}

static void stay_stuck(uv_timer_t *timer) {
  (void)timer;
  while (!atomic_load(&is_reported))
    UNHARMED(uv_sleep(1));
  UNHARMED(uv_sleep(5));
}

SCENARIO(watchdogs) {
  static uv_timer_t timer;
  atomic_store(&is_reported, false);
  faults_begin();
  TRY(xuv_watchdog_start(loop, &(xuv_watchdog_options_t){1000000, 0, on_notice, {0}}));
  EXPECT_OK(uv_timer_init(loop, &timer) || uv_timer_start(&timer, stay_stuck, 0, 0));
  AWAIT(atomic_load(&is_reported));
  EXPECT_OK(xuv_watchdog_stop(loop));
}

static void on_idle(uv_idle_t *idle) {
  (void)idle;
}

static void stop_tracing(void) {
  (void)xuv_trace_stop();
}

SCENARIO(traces_of_the_latest) {
  static uv_idle_t idle;
  at_end(stop_tracing);
  EXPECT_OK(xuv_trace_start_limited("trace.json", 512 << 10, XUV_TRACE_KEEP_LATEST));
  EXPECT_OK(xuv_observe(loop, &(xuv_observe_options_t){0}));
  EXPECT_OK(uv_idle_init(loop, &idle) || uv_idle_start(&idle, on_idle));
  for (int turn = 0; turn < 3000; turn++)
    iterate();
  faults_begin();
  iterate();
  MUST(xuv_trace_stop());
}
