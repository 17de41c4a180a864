/* Jobs that could hold the loop, on xuv only. A 1 ms timer runs through each. They print the
 * longest time between two of its calls, elapsed and in the CPU time of the loop's thread, and the
 * elapsed time of the whole job. */
#include "workloads.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
  BRANCHES = 10,
  RENAMES = 100,
  POST_COST_NS = 100,
  NOBODY = 65534
};

static struct moment { uint64_t elapsed, cpu; } first, last, longest;

static bool (*is_done)(void);
static void (*begin)(void);
static unsigned job_size;

static struct moment now(void) {
  struct timespec cpu;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
  return (struct moment){bench_now(), (uint64_t)cpu.tv_sec * 1000000000 + (uint64_t)cpu.tv_nsec};
}

static void on_tick(uv_timer_t *timer) {
  struct moment tick = now();
  if (!first.elapsed) {
    first = last = tick;
    begin();
    return;
  }
  if (tick.elapsed - last.elapsed > longest.elapsed)
    longest.elapsed = tick.elapsed - last.elapsed;
  if (tick.cpu - last.cpu > longest.cpu)
    longest.cpu = tick.cpu - last.cpu;
  last = tick;
  if (is_done())
    uv_stop(timer->loop);
}

static _Noreturn void measure(void (*start)(void), bool (*done)(void)) {
  static uv_timer_t timer;
  begin = start;
  is_done = done;
  uv_timer_init(LOOP, &timer);
  uv_timer_start(&timer, on_tick, 1, 1);
  uv_run(LOOP, UV_RUN_DEFAULT);
  printf("%.0f %.0f %.0f\n", (double)longest.elapsed, (double)longest.cpu,
         (double)(last.elapsed - first.elapsed));
  (void)fflush(stdout);
  _exit(0);
}

/* The recursive watch. Its tree stays in the working directory, for the next run of that size. */

static uv_fs_event_t tree_watch;
static uv_fs_event_t other_watch;
static char awaited[PATH_MAX];
static bool other_has_heard;
static unsigned renames;

/* Folder 0 is `top`, and folder n is in folder (n - 1) / BRANCHES. */
static char *path_of(const char *top, unsigned folder, char path[PATH_MAX]) {
  char *start = path + PATH_MAX - 1;
  *start = '\0';
  for (; folder > 0; folder = (folder - 1) / BRANCHES) {
    *--start = (char)('0' + (folder - 1) % BRANCHES);
    *--start = '/';
  }
  return memcpy(start - strlen(top), top, strlen(top));
}

static void append_to(const char *path) {
  FILE *file = fopen(path, "a");
  REQUIRE(file && fputc('x', file) != EOF && fclose(file) == 0);
}

/* Writes to a file in one of the deepest folders, and awaits its report. */
static void change_last_folder(const char *top) {
  char path[PATH_MAX];
  (void)snprintf(awaited, sizeof awaited, "%.99s/file", path_of(top, job_size - 1, path));
  append_to(awaited);
}

static void on_other_event(uv_fs_event_t *handle, const char *name, int events, int status) {
  REQUIRE(handle && name && events && !status);
  other_has_heard = true;
}

static void rename_tree(void) {
  const char *names[] = {"a", "b"};
  REQUIRE(rename(names[renames % 2], names[!(renames % 2)]) == 0);
  change_last_folder(names[++renames % 2]);
}

static void on_tree_event(uv_fs_event_t *handle, const char *name, int events, int status) {
  REQUIRE(handle && name && events && !status);
  if (strcmp(name, awaited) != 0)
    return;
  awaited[0] = '\0';
  if (renames > 0 && renames < RENAMES)
    rename_tree();
}

static void prepare_tree(unsigned size) {
  char path[PATH_MAX];
  job_size = size;
  (void)snprintf(path, sizeof path, "tree-%u", size);
  bool is_new = mkdir(path, 0777) == 0;
  REQUIRE(chdir(path) == 0);
  for (unsigned folder = 0; is_new && folder < size; folder++)
    REQUIRE(mkdir(path_of("a", folder, path), 0777) == 0);
  change_last_folder("a");
  awaited[0] = '\0';
  append_to("../other");
  uv_sleep(20); /* so that the watch cannot take these changes for new ones */

  /* Watches count against the user who opens the loop's queue. Root's are left to root. */
  bool as_root = geteuid() == 0 && seteuid(NOBODY) == 0;
  uv_fs_event_init(LOOP, &tree_watch);
  uv_fs_event_init(LOOP, &other_watch);
  REQUIRE(uv_fs_event_start(&other_watch, on_other_event, "/", 0) == 0);
  uv_fs_event_stop(&other_watch);
  REQUIRE(!as_root || seteuid(0) == 0);
  REQUIRE(uv_fs_event_start(&other_watch, on_other_event, "../other", 0) == 0);
}

static void start_watch(void) {
  REQUIRE(uv_fs_event_start(&tree_watch, on_tree_event, ".", UV_FS_EVENT_RECURSIVE) == 0);
  change_last_folder("a");
}

static bool watch_is_idle(void) {
  return !awaited[0] && LOOP->active_reqs.count == 0 && uv_backend_timeout(LOOP) != 0;
}

static void prepare_watch(unsigned size) {
  prepare_tree(size);
  start_watch();
  while (!watch_is_idle())
    uv_run(LOOP, UV_RUN_ONCE);
}

void bench_watch_start(unsigned size) {
  prepare_tree(size);
  measure(start_watch, watch_is_idle);
}

void bench_watch_rename(unsigned size) {
  prepare_watch(size);
  measure(rename_tree, watch_is_idle);
}

static void stop_watch(void) {
  uv_fs_event_stop(&tree_watch);
  append_to("../other");
}

static bool stop_is_done(void) {
  return other_has_heard && watch_is_idle();
}

void bench_watch_stop(unsigned size) {
  prepare_watch(size);
  measure(stop_watch, stop_is_done);
}

/* Posts */

/* An xuv_task_t. */
struct task {
  void *words[8];
};

static struct task *tasks;
static unsigned calls;

static bool all_are_called(void) {
  return calls == job_size;
}

/* It takes longer than a post does, so the queue grows for as long as the thread posts. */
static void on_post(struct task *task) {
  REQUIRE(task == &tasks[calls++]);
  for (uint64_t end = bench_now() + POST_COST_NS; bench_now() < end;)
    continue;
}

static void post_all(void *loop) {
  int (*post)(uv_loop_t *, struct task *, void (*)(struct task *));
  find_extension("xuv_post", (void *)&post);
  for (unsigned i = 0; i < job_size; i++)
    REQUIRE(post && post(loop, &tasks[i], on_post) == 0);
}

static void start_posting(void) {
  uv_thread_t thread;
  REQUIRE(uv_thread_create(&thread, post_all, LOOP) == 0);
}

void bench_post_flood(unsigned size) {
  job_size = size;
  tasks = memset(bench_allocate(size, sizeof *tasks), 1, size * sizeof *tasks);
  measure(start_posting, all_are_called);
}

/* Cancelled writes */

static uv_write_t *writes;

static void on_cancelled(uv_write_t *request, int status) {
  REQUIRE(request && status == UV_ECANCELED);
  calls++;
}

static void cancel_all(void) {
  int (*cancel)(uv_write_t *);
  find_extension("xuv_write_cancel", (void *)&cancel);
  for (unsigned i = job_size; i-- > 0;)
    REQUIRE(cancel && cancel(&writes[i]) == 0);
}

void bench_write_cancel(unsigned size) {
  static uv_pipe_t writer;
  static uv_write_t unfinished;
  static char bytes[1 << 21]; /* more than a pipe holds */
  uv_file ends[2];
  job_size = size;
  writes = bench_allocate(size, sizeof *writes);
  REQUIRE(uv_pipe(ends, 0, UV_NONBLOCK_PIPE) == 0);
  uv_pipe_init(LOOP, &writer, 0);
  REQUIRE(uv_pipe_open(&writer, ends[1]) == 0);
  uv_buf_t buffer = uv_buf_init(bytes, sizeof bytes);
  REQUIRE(uv_write(&unfinished, (uv_stream_t *)&writer, &buffer, 1, NULL) == 0);
  buffer.len = MESSAGE_SIZE;
  for (unsigned i = 0; i < size; i++)
    REQUIRE(uv_write(&writes[i], (uv_stream_t *)&writer, &buffer, 1, on_cancelled) == 0);
  measure(cancel_all, all_are_called);
}
