/* The timeline. */
#include "trace.h"

#include "job.h"

static void start_trace(uv_loop_t *loop) {
  EXPECT_OK(xuv_trace_start("out.json"));
  EXPECT_OK(xuv_observe(loop, &(xuv_observe_options_t){0}));
}

static const char *stop_trace(void) {
  EXPECT_OK(xuv_trace_stop());
  const char *trace = whole_trace("out.json");
  expect_nesting(trace);
  return trace;
}

TEST(a_callback_is_recorded_with_its_name_and_times_inside_its_phase) {
  uint64_t before = uv_hrtime();
  start_trace(loop);
  run_timer(loop, take_20_ms, 0);
  const char *trace = stop_trace();
  const struct event *event = event_with(trace, "\"name\":\"timer\"");
  EXPECT_NAMES(event->text, take_20_ms);
  EXPECT(before <= event->began && event->began + 20 * MS <= event->ended);
  EXPECT_LE(event->ended, uv_hrtime());
  EXPECT_EQ(number_in(event->text, "\"pid\":"), uv_os_getpid());
  EXPECT_WITHIN(event_with(trace, "\"name\":\"timers\"")->text, "\"cat\":\"phase\"");
}

static void clean_up(uv_fs_t *request) {
  uv_fs_req_cleanup(request);
}

TEST(pool_work_is_on_its_worker_s_track_with_its_path_and_its_wait) {
  uv_fs_t file;
  uv_work_t work;
  occupy_pool(loop);
  start_trace(loop);
  EXPECT_OK(uv_fs_mkdir(loop, &file, "a folder", 0700, clean_up));
  EXPECT_OK(uv_queue_work(loop, &work, empty_job, NULL));
  take_time(5 * MS);
  gate_open();
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  const char *trace = stop_trace();
  uint64_t loop_track = event_with(trace, "\"name\":\"fs\"")->track;
  uint64_t worker_track = event_with(trace, "libuv-worker")->track;
  const struct event *event = event_with(trace, "\"name\":\"fs mkdir\"");
  EXPECT_WITHIN(event->text, "\"cat\":\"pool\"");
  EXPECT_WITHIN(event->text, "\"detail\":\"a folder\"");
  EXPECT_GE(number_in(event->text, "\"waited_us\":"), 5 * MS);
  EXPECT(event->track == worker_track && worker_track != loop_track);
  event = event_with(trace, "\"name\":\"work\"");
  EXPECT_NAMES(event->text, empty_job);
}

static const char *path_as_traced(const char *path) {
  uv_fs_t request;
  start_trace(test_loop());
  EXPECT_OK(uv_fs_rmdir(test_loop(), &request, path, clean_up));
  EXPECT_OK(uv_run(test_loop(), UV_RUN_DEFAULT));
  return event_with(stop_trace(), "\"detail\":")->text;
}

TEST(any_bytes_in_a_path_stay_text) {
  static const char *const cases[][2] = {
      {"\"}]\\\n%s", ":\"\\u0022}]\\u005c\\u000a%s\","},
      {"\xC3\xA9\xF0\x9F\x98\x80", ":\"\xC3\xA9\xF0\x9F\x98\x80\","},
      {"a\xFF\xED\xA0\x80z\xE2\x98", ":\"a\xEF\xBF\xBD\xEF\xBF\xBDz\xEF\xBF\xBD\","},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    const char *event = path_as_traced(cases[i][0]);
    EXPECT_WITHIN(event, cases[i][1]);
  }
  char path[3000] = "";
  memset(path, '\x01', sizeof path - 1);
  EXPECT_EQ(count_of(path_as_traced(path), "\\u0001"), 1020);
}

TEST(an_old_file_is_replaced) {
  FILE *file = fopen("out.json", "wb");
  EXPECT_GT(fprintf(file, "%9000s", "old"), 0);
  EXPECT_OK(fclose(file));
  start_trace(loop);
  EXPECT_EQ(count_of(stop_trace(), "\n"), 1);
}

TEST(there_is_one_trace_at_a_time_and_its_file_must_be_writable) {
  EXPECT_ERROR(xuv_trace_stop(), UV_EINVAL);
  EXPECT_ERROR(xuv_trace_start(NULL), UV_EINVAL);
  EXPECT_ERROR(xuv_trace_start("missing/out.json"), UV_ENOENT);
  start_trace(loop);
  EXPECT_ERROR(xuv_trace_start("other.json"), UV_EBUSY);
  stop_trace();
  EXPECT_ERROR(xuv_trace_stop(), UV_EINVAL);
}

static void restart_trace(uv_timer_t *timer) {
  (void)timer;
  EXPECT_OK(xuv_trace_stop());
  EXPECT_OK(xuv_trace_start("out.json"));
}

TEST(a_trace_begun_in_a_callback_has_no_callback_without_a_phase) {
  start_trace(loop);
  run_timer(loop, restart_trace, 0);
  EXPECT_EQ(count_of(stop_trace(), "\"name\":\"timer\""), 0);
}

static void run_inner_loop(uv_timer_t *timer) {
  static uv_timer_t inner;
  EXPECT_OK(uv_timer_init(timer->loop, &inner) || uv_timer_start(&inner, note_timer, 1, 0));
  EXPECT_OK(uv_run(timer->loop, UV_RUN_DEFAULT));
}

TEST(a_run_inside_a_callback_is_part_of_that_callback) {
  start_trace(loop);
  run_timer(loop, run_inner_loop, 0);
  const char *trace = stop_trace();
  EXPECT_EQ(count_of(trace, "\"name\":\"timer\""), 2);
  EXPECT_EQ(count_of(trace, "\"name\":\"timers\""), 1);
}

static void count_down(uv_idle_t *idle) {
  if (--*(int *)idle->data == 0)
    CLOSE(idle, NULL);
}

static void spin_own_loop(void *turns) {
  uv_loop_t loop;
  uv_idle_t idle = {.data = turns};
  EXPECT_OK(uv_loop_init(&loop));
  EXPECT_OK(uv_idle_init(&loop, &idle) || uv_idle_start(&idle, count_down));
  EXPECT_OK(uv_run(&loop, UV_RUN_DEFAULT));
  EXPECT_OK(uv_loop_close(&loop));
}

TEST_BARE(loops_made_later_on_any_thread_lose_no_event) {
  uv_thread_t threads[3];
  int turns[] = {500, 500, 500};
  EXPECT_OK(xuv_trace_start("out.json"));
  for (size_t i = 0; i < COUNT_OF(threads); i++)
    EXPECT_OK(uv_thread_create(&threads[i], spin_own_loop, &turns[i]));
  for (size_t i = 0; i < COUNT_OF(threads); i++)
    EXPECT_OK(uv_thread_join(&threads[i]));
  EXPECT_EQ(count_of(stop_trace(), "\"cat\":\"callback\""), 1500);
}

TEST_BARE(another_thread_may_start_and_stop_traces_while_a_loop_runs) {
  uv_thread_t thread;
  int turns = 3000;
  EXPECT_OK(xuv_trace_start("out.json"));
  EXPECT_OK(uv_thread_create(&thread, spin_own_loop, &turns));
  for (int round = 0; round < 20; round++) {
    uv_sleep(1);
    stop_trace();
    EXPECT_OK(xuv_trace_start("out.json"));
  }
  EXPECT_OK(uv_thread_join(&thread));
  stop_trace();
}

static size_t requested;

static void *count_malloc(size_t size) {
  requested += size;
  return malloc(size);
}

static void *count_realloc(void *block, size_t size) {
  requested += size;
  return realloc(block, size);
}

static void *count_calloc(size_t count, size_t size) {
  requested += count * size;
  return calloc(count, size);
}

TEST_BARE(memory_does_not_grow_with_the_trace) {
  int turns = 10000;
  EXPECT_OK(uv_replace_allocator(count_malloc, count_realloc, count_calloc, free));
  EXPECT_OK(xuv_trace_start("out.json"));
  spin_own_loop(&turns);
  EXPECT_GT(strlen(stop_trace()), 2000000);
  EXPECT_LT(requested, 256 << 10);
}

/* Unmodified programs */

static void exit_now(uv_timer_t *timer) {
  (void)timer;
  exit(0);
}

CHILD(exit_in_a_callback) {
  static uv_timer_t first;
  uv_loop_t *loop = uv_default_loop();
  EXPECT_OK(uv_timer_init(loop, &first) || uv_timer_start(&first, note_timer, 0, 0));
  run_timer(loop, exit_now, 0);
  return 1;
}

static void expect_timer_of(const char *path, int pid) {
  const char *trace = whole_trace(path);
  expect_nesting(trace);
  EXPECT_EQ(number_in(event_with(trace, "\"name\":\"timer\"")->text, "\"pid\":"), pid);
}

TEST(each_process_that_the_environment_has_traced_leaves_a_whole_file_of_its_own) {
  static struct job jobs[2];
  char second[64];
  EXPECT_OK(uv_os_setenv("XUV_TRACE", "out.json"));
  for (size_t i = 0; i < COUNT_OF(jobs); i++) {
    job_prepare(&jobs[i], child_command("exit_in_a_callback", NULL));
    job_run(&jobs[i]);
  }
  (void)snprintf(second, sizeof second, "out.%d.json", jobs[1].process.pid);
  expect_timer_of("out.json", jobs[0].process.pid);
  expect_timer_of(second, jobs[1].process.pid);
}

static void write_text(const char *path, const char *text) {
  FILE *file = fopen(path, "w");
  EXPECT(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

CHILD(trace_beside_a_namesake) {
  char path[64];
  (void)snprintf(path, sizeof path, "out.%d.json", (int)uv_os_getpid());
  write_text(path, "mine");
  run_timer(uv_default_loop(), note_timer, 0);
  EXPECT_OK(xuv_trace_stop());
  EXPECT_STR(contents_of(path), "mine");
  return 0;
}

TEST(a_trace_replaces_no_file_that_merely_has_its_name) {
  static struct job job;
  char path[64];
  write_text("out.json", "taken");
  EXPECT_OK(uv_os_setenv("XUV_TRACE", "out.json"));
  job_prepare(&job, child_command("trace_beside_a_namesake", NULL));
  job_run(&job);
  (void)snprintf(path, sizeof path, "out.%d-2.json", job.process.pid);
  expect_timer_of(path, job.process.pid);
}

CHILD(wait_for_ever) {
  static uv_async_t never;
  EXPECT_OK(uv_async_init(uv_default_loop(), &never, NULL));
  run_timer(uv_default_loop(), note_timer, 0);
  return 1;
}

TEST(a_process_that_is_killed_as_it_waits_has_lost_nothing) {
  static struct job job;
  uv_fs_t request;
  EXPECT_OK(uv_os_setenv("XUV_TRACE", "out.json"));
  job_prepare(&job, child_command("wait_for_ever", NULL));
  EXPECT_OK(job_start(&job));
  SLEEP_UNTIL(uv_fs_access(NULL, &request, "out.json", 0, NULL) == 0 &&
              strstr(contents_of("out.json"), "\"name\":\"timers\""));
  EXPECT_OK(uv_process_kill(&job.process, SIGKILL));
  job_finish(&job);
  expect_timer_of("out.json", job.process.pid);
}
