/* The thread pool's threads: how many there are, and what happens when no more can be made. */
#include <dirent.h>
#include <sys/resource.h>
#include <unistd.h>

#include "gate.h"

enum {
  STRANGER = 61234, /* a user that has no other process */
  TOO_LITTLE_FOR_A_STACK = 1 << 20
};

static uv_work_t jobs[24];
static size_t finished;

static void count_finish(uv_work_t *request, int status) {
  (void)request;
  EXPECT_OK(status);
  finished++;
}

static int count_threads(void) {
  DIR *tasks = opendir("/proc/self/task");
  EXPECT(tasks);
  int count = 0;
  for (const struct dirent *entry; (entry = readdir(tasks));)
    count += entry->d_name[0] != '.';
  closedir(tasks);
  return count;
}

static void need_plain_process(void) {
  SKIP_IF(under_sanitizer() || under_qemu(), "the tool has threads and memory of its own");
  EXPECT_OK(uv_os_unsetenv("UV_THREADPOOL_SIZE"));
}

static void queue_jobs(uv_loop_t *loop, size_t count, uv_work_cb work) {
  finished = 0;
  for (size_t i = 0; i < count; i++)
    EXPECT_OK(uv_queue_work(loop, &jobs[i], work, count_finish));
}

static void release_jobs(uv_loop_t *loop, size_t count) {
  gate_open();
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  EXPECT_EQ(finished, count);
}

TEST(threads_start_on_demand) {
  DIFFERS("elastic-pool");
  need_plain_process();
  EXPECT_EQ(count_threads(), 1);
  for (int i = 0; i < 20; i++) {
    queue_jobs(loop, 1, empty_job);
    release_jobs(loop, 1);
  }
  EXPECT_EQ(count_threads(), 2);
}

TEST(a_pool_that_has_grown_shrinks_again) {
  DIFFERS("elastic-pool");
  need_plain_process();
  queue_jobs(loop, COUNT_OF(jobs), blocked_job);
  gate_await(COUNT_OF(jobs));
  EXPECT_GT(count_threads(), COUNT_OF(jobs));
  release_jobs(loop, COUNT_OF(jobs));
  SLEEP_UNTIL(count_threads() <= 1 + 4);
}

TEST(shutting_the_library_down_ends_the_pool_s_threads) {
  need_plain_process();
  queue_jobs(loop, COUNT_OF(jobs), empty_job);
  release_jobs(loop, COUNT_OF(jobs));
  uv_library_shutdown();
  SLEEP_UNTIL(count_threads() == 1);
}

/* Limits */

static void set_soft_limit(int resource, rlim_t value) {
  struct rlimit limit;
  EXPECT_OK(getrlimit(resource, &limit));
  limit.rlim_cur = value < limit.rlim_max ? value : limit.rlim_max;
  EXPECT_OK(setrlimit(resource, &limit));
}

static rlim_t address_space(void) {
  char text[64];
  FILE *file = fopen("/proc/self/statm", "r");
  EXPECT(file && fgets(text, sizeof text, file));
  EXPECT_OK(fclose(file));
  return strtoul(text, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE);
}

static void do_nothing(void *unused) {
  (void)unused;
}

static void forbid_threads(int resource) {
  uv_thread_t thread;
  if (resource == RLIMIT_NPROC && as_root())
    EXPECT_OK(setuid(STRANGER));
  set_soft_limit(resource, resource == RLIMIT_AS ? address_space() + TOO_LITTLE_FOR_A_STACK : 0);
  int error = uv_thread_create(&thread, do_nothing, NULL);
  SKIP_IF(error == 0, "this kernel does not enforce the limit");
  EXPECT(error == UV_EAGAIN || error == UV_ENOMEM);
}

static void never_finds(uv_getaddrinfo_t *request, int status, struct addrinfo *list) {
  FAIL("%p was answered with %d and %p", (void *)request, status, (void *)list);
}

static void expect_refusals_and_recovery(uv_loop_t *loop, int resource) {
  DIFFERS("no-abort");
  need_plain_process();
  uv_fs_t file;
  uv_getaddrinfo_t lookup;
  forbid_threads(resource);
  EXPECT_LT(uv_queue_work(loop, &jobs[0], empty_job, note_work), 0);
  EXPECT_LT(uv_fs_mkdir(loop, &file, "folder", 0700, uv_fs_req_cleanup), 0);
  EXPECT_LT(uv_getaddrinfo(loop, &lookup, never_finds, "127.0.0.1", NULL, NULL), 0);
  EXPECT(!uv_loop_alive(loop));
  set_soft_limit(resource, RLIM_INFINITY);
  queue_jobs(loop, COUNT_OF(jobs), empty_job);
  release_jobs(loop, COUNT_OF(jobs));
  EXPECT_NOTES("");
}

static void expect_one_thread_to_do(uv_loop_t *loop, int resource) {
  need_plain_process();
  uv_work_t first;
  EXPECT_OK(uv_queue_work(loop, &first, blocked_job, NULL));
  gate_await(1);
  forbid_threads(resource);
  queue_jobs(loop, COUNT_OF(jobs), empty_job);
  release_jobs(loop, COUNT_OF(jobs));
}

TEST(with_no_memory_for_a_thread_work_is_refused_until_there_is) {
  expect_refusals_and_recovery(loop, RLIMIT_AS);
}

TEST(with_no_right_to_a_thread_work_is_refused_until_there_is) {
  expect_refusals_and_recovery(loop, RLIMIT_NPROC);
}

TEST(with_no_memory_for_more_threads_work_runs_on_those_there_are) {
  expect_one_thread_to_do(loop, RLIMIT_AS);
}

TEST(with_no_right_to_more_threads_work_runs_on_those_there_are) {
  expect_one_thread_to_do(loop, RLIMIT_NPROC);
}
