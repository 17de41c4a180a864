/* The thread pool's threads: how many there are, what they inherit, and what happens when no more
 * can be made. */
#include <dirent.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "gate.h"

enum {
  STRANGER = 61234, /* a user that has no other process */
  TOO_LITTLE_FOR_A_STACK = 1 << 20
};

static uv_work_t jobs[24];
static uv_work_t many_jobs[200];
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

/* What workers inherit */

struct settings {
  cpu_set_t cpus;
  bool blocks_usr1;
  bool blocks_usr2;
  int niceness;
};

static struct settings of_first_user;

static struct settings own_settings(void) {
  struct settings settings = {.niceness = getpriority(PRIO_PROCESS, 0)};
  sigset_t mask;
  EXPECT_OK(sched_getaffinity(0, sizeof settings.cpus, &settings.cpus));
  EXPECT_OK(pthread_sigmask(SIG_SETMASK, NULL, &mask));
  settings.blocks_usr1 = sigismember(&mask, SIGUSR1);
  settings.blocks_usr2 = sigismember(&mask, SIGUSR2);
  return settings;
}

static void block_only(int signum) {
  sigset_t mask;
  EXPECT_OK(sigemptyset(&mask) | sigaddset(&mask, signum));
  EXPECT_OK(pthread_sigmask(SIG_SETMASK, &mask, NULL));
}

static void expect_first_settings(uv_work_t *request) {
  struct settings settings = own_settings();
  EXPECT(CPU_EQUAL(&settings.cpus, &of_first_user.cpus));
  EXPECT(settings.blocks_usr1 && !settings.blocks_usr2);
  EXPECT_EQ(settings.niceness, of_first_user.niceness);
  blocked_job(request);
}

static void queue_with_other_settings(void *loop) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET((size_t)sched_getcpu(), &one);
  EXPECT_OK(sched_setaffinity(0, sizeof one, &one));
  block_only(SIGUSR2);
  for (unsigned i = 0; i < 4; i++) {
    EXPECT_OK(uv_queue_work(loop, &jobs[i], expect_first_settings, count_finish));
    gate_await(i + 1);
  }
}

static void use_first_with_other_settings(void *loop) {
  EXPECT_OK(setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 1));
  block_only(SIGUSR1);
  of_first_user = own_settings();
  EXPECT_OK(uv_queue_work(loop, &jobs[0], empty_job, NULL));
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
}

TEST(every_worker_has_the_processors_signal_mask_and_niceness_of_the_first_user) {
  uv_thread_t thread;
  EXPECT_OK(uv_os_unsetenv("UV_THREADPOOL_SIZE"));
  EXPECT_OK(uv_thread_create(&thread, use_first_with_other_settings, loop));
  EXPECT_OK(uv_thread_join(&thread));
  EXPECT_OK(uv_thread_create(&thread, queue_with_other_settings, loop));
  EXPECT_OK(uv_thread_join(&thread));
  release_jobs(loop, 4);
}

/* Growth that would gain nothing */

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void sleep_under_mutex(uv_work_t *request) {
  (void)request;
  EXPECT_OK(pthread_mutex_lock(&mutex));
  uv_sleep(2);
  EXPECT_OK(pthread_mutex_unlock(&mutex));
}

static int most_threads_for(uv_loop_t *loop, uv_work_cb work) {
  for (size_t i = 0; i < COUNT_OF(many_jobs); i++)
    EXPECT_OK(uv_queue_work(loop, &many_jobs[i], work, count_finish));
  int most = 0;
  while (uv_run(loop, UV_RUN_ONCE)) {
    int count = count_threads();
    most = count > most ? count : most;
  }
  EXPECT_EQ(finished, COUNT_OF(many_jobs));
  return most;
}

TEST(jobs_that_take_turns_at_a_mutex_do_not_grow_the_pool) {
  need_plain_process();
  EXPECT_LE(most_threads_for(loop, sleep_under_mutex), 20);
}

TEST(a_mutex_that_stays_locked_holds_up_no_other_job_for_good) {
  DIFFERS("elastic-pool");
  uv_work_t other = {0};
  EXPECT_OK(uv_os_unsetenv("UV_THREADPOOL_SIZE"));
  EXPECT_OK(pthread_mutex_lock(&mutex));
  queue_jobs(loop, 4, sleep_under_mutex);
  EXPECT_OK(uv_queue_work(loop, &other, empty_job, note_work));
  AWAIT_NOTES(loop, "work:ok");
  EXPECT_OK(pthread_mutex_unlock(&mutex));
  release_jobs(loop, 4);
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

static void sleep_with_memory(uv_work_t *request) {
  request->data = malloc(16 << 20);
  EXPECT(request->data);
  uv_sleep(20);
  free(request->data);
}

TEST(growth_leaves_jobs_their_share_of_a_limited_address_space) {
  need_plain_process();
  set_soft_limit(RLIMIT_AS, 1 << 30);
  EXPECT_LE(most_threads_for(loop, sleep_with_memory), 20);
}

static void do_nothing(void *unused) {
  (void)unused;
}

static void *return_at_once(void *argument) {
  return argument;
}

static void forbid_threads(int resource) {
  uv_thread_t thread;
  if (resource == RLIMIT_NPROC && as_root())
    EXPECT_OK(setuid(STRANGER));
  set_soft_limit(resource, resource == RLIMIT_AS ? address_space() + TOO_LITTLE_FOR_A_STACK : 0);
  pthread_attr_t attributes;
  EXPECT_OK(pthread_attr_init(&attributes));
  EXPECT_OK(pthread_attr_setstacksize(&attributes, (size_t)2 * TOO_LITTLE_FOR_A_STACK));
  SKIP_IF(pthread_create(&thread, &attributes, return_at_once, NULL) == 0,
          "this kernel does not enforce the limit");
  int error = uv_thread_create(&thread, do_nothing, NULL);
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
