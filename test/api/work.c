/* The thread pool: the user's jobs, cancelling, the pool's size, and its end. */
#include <stdatomic.h>

#include "gate.h"
#include "job.h"

static uv_work_t jobs[2000];
static atomic_int ran;
static int finished;

static void count_run(uv_work_t *request) {
  (void)request;
  ran++;
}

static void count_finish(uv_work_t *request, int status) {
  (void)request;
  EXPECT_OK(status);
  finished++;
}

static void queue_jobs(uv_loop_t *loop, int first, int count, uv_work_cb work) {
  for (int i = first; i < first + count; i++)
    EXPECT_OK(uv_queue_work(loop, &jobs[i], work, count_finish));
}

static void release_jobs(uv_loop_t *loop, int count) {
  gate_open();
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  EXPECT_EQ(finished, count);
}

static void work_elsewhere(uv_work_t *request) {
  uv_thread_t self = uv_thread_self();
  EXPECT(!uv_thread_equal(&self, request->data));
  note("work");
}

static void finish_at_home(uv_work_t *request, int status) {
  uv_thread_t self = uv_thread_self();
  EXPECT(uv_thread_equal(&self, request->data));
  note("after:%s", status_name(status));
}

TEST(work_runs_on_another_thread_and_is_answered_on_the_loop_s) {
  uv_thread_t self = uv_thread_self();
  uv_work_t request = {.data = &self};
  EXPECT_OK(uv_queue_work(loop, &request, work_elsewhere, finish_at_home));
  EXPECT(request.loop == loop && request.work_cb == work_elsewhere &&
         request.after_work_cb == finish_at_home);
  EXPECT_EQ(request.type, UV_WORK);
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  EXPECT_NOTES("work after:ok");
}

TEST(a_job_needs_work_but_no_callback) {
  EXPECT_ERROR(uv_queue_work(loop, &jobs[0], NULL, note_work), UV_EINVAL);
  EXPECT(!uv_loop_alive(loop));
  EXPECT_OK(uv_queue_work(loop, &jobs[0], count_run, NULL));
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  EXPECT_EQ(ran, 1);
}

TEST(a_job_begins_without_the_loop_and_keeps_it_alive_and_open) {
  queue_jobs(loop, 0, 1, blocked_job);
  gate_await(1);
  EXPECT(uv_run(loop, UV_RUN_NOWAIT));
  EXPECT_ERROR(uv_loop_close(loop), UV_EBUSY);
  release_jobs(loop, 1);
}

TEST(each_of_many_jobs_runs_and_finishes_once) {
  queue_jobs(loop, 0, COUNT_OF(jobs), count_run);
  release_jobs(loop, COUNT_OF(jobs));
  EXPECT_EQ(ran, COUNT_OF(jobs));
}

static void queue_again(uv_work_t *request, int status) {
  EXPECT_OK(status);
  EXPECT_EQ(ran, ++finished);
  if (finished < 200)
    EXPECT_OK(uv_queue_work(request->loop, request, count_run, queue_again));
  else
    free(request);
}

TEST(the_callback_may_reuse_or_free_its_request) {
  EXPECT_OK(uv_queue_work(loop, malloc(sizeof(uv_work_t)), count_run, queue_again));
  release_jobs(loop, 200);
}

static void expect_turn(uv_work_t *request) {
  EXPECT_EQ(request - jobs, ran++);
}

static void expect_finish_in_turn(uv_work_t *request, int status) {
  EXPECT_OK(status);
  EXPECT_EQ(request - jobs, finished++);
}

TEST(one_thread_takes_jobs_in_order) {
  occupy_pool(loop);
  for (int i = 0; i < 100; i++)
    EXPECT_OK(uv_queue_work(loop, &jobs[i], expect_turn, expect_finish_in_turn));
  release_jobs(loop, 100);
}

static void use_stack(size_t size) {
  volatile char page[4096];
  page[0] = page[sizeof page - 1] = 1;
  if (size > sizeof page)
    use_stack(size - sizeof page);
  EXPECT_EQ(page[0], 1);
}

static void inspect_worker(uv_work_t *request) {
  uv_thread_t self = uv_thread_self();
  EXPECT_OK(uv_thread_getname(&self, request->data, 32));
  use_stack(5 << 20);
}

TEST(a_worker_has_a_large_stack_and_libuv_s_name) {
  char name[32];
  jobs[0].data = name;
  queue_jobs(loop, 0, 1, inspect_worker);
  release_jobs(loop, 1);
  EXPECT_STR(name, "libuv-worker");
}

static void count_at_home(uv_work_t *request, int status) {
  EXPECT_OK(status);
  ++*(int *)request->loop->data;
}

static void run_own_loop(void *first) {
  int count = 0;
  uv_loop_t loop = {.data = &count};
  EXPECT_OK(uv_loop_init(&loop));
  for (int i = 0; i < 500; i++)
    EXPECT_OK(uv_queue_work(&loop, (uv_work_t *)first + i, count_run, count_at_home));
  EXPECT_OK(uv_run(&loop, UV_RUN_DEFAULT));
  EXPECT_EQ(count, 500);
  EXPECT_OK(uv_loop_close(&loop));
}

TEST_BARE(loops_on_several_threads_each_get_their_own_answers) {
  uv_thread_t threads[4];
  for (size_t i = 0; i < COUNT_OF(threads); i++)
    EXPECT_OK(uv_thread_create(&threads[i], run_own_loop, &jobs[i * 500]));
  for (size_t i = 0; i < COUNT_OF(threads); i++)
    EXPECT_OK(uv_thread_join(&threads[i]));
  EXPECT_EQ(ran, 2000);
}

TEST(loops_share_one_pool) {
  uv_loop_t other;
  EXPECT_OK(uv_loop_init(&other));
  occupy_pool(loop);
  queue_jobs(&other, 0, 1, count_run);
  run_for(&other, 30);
  EXPECT_EQ(ran, 0);
  release_jobs(&other, 1);
  EXPECT_OK(uv_loop_close(&other));
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
}

/* Cancelling */

TEST(a_cancelled_job_never_runs_and_its_callback_comes_later) {
  static char *const names[] = {"a", "b", "c"};
  occupy_pool(loop);
  for (int i = 0; i < 3; i++) {
    jobs[i].data = names[i];
    EXPECT_OK(uv_queue_work(loop, &jobs[i], count_run, note_work));
  }
  EXPECT_OK(uv_cancel((uv_req_t *)&jobs[2]));
  EXPECT_OK(uv_cancel((uv_req_t *)&jobs[0]));
  EXPECT_NOTES("");
  AWAIT_NOTES(loop, "c:work:ECANCELED a:work:ECANCELED");
  release_jobs(loop, 0);
  EXPECT_NOTES("b:work:ok");
  EXPECT_EQ(ran, 1);
}

TEST(a_job_that_is_cancelled_twice_is_answered_once) {
  occupy_pool(loop);
  EXPECT_OK(uv_queue_work(loop, &jobs[0], count_run, note_work));
  EXPECT_OK(uv_cancel((uv_req_t *)&jobs[0]));
  EXPECT_OK(uv_cancel((uv_req_t *)&jobs[0]));
  release_jobs(loop, 0);
  EXPECT_NOTES("work:ECANCELED");
}

TEST(a_job_that_has_begun_or_ended_cannot_be_cancelled) {
  queue_jobs(loop, 0, 1, blocked_job);
  gate_await(1);
  EXPECT_ERROR(uv_cancel((uv_req_t *)&jobs[0]), UV_EBUSY);
  release_jobs(loop, 1);
  EXPECT_ERROR(uv_cancel((uv_req_t *)&jobs[0]), UV_EBUSY);
}

TEST(only_requests_of_the_pool_can_be_cancelled) {
  static const uv_req_type types[] = {UV_UNKNOWN_REQ, UV_REQ,      UV_CONNECT,
                                      UV_WRITE,       UV_SHUTDOWN, UV_UDP_SEND};
  for (size_t i = 0; i < COUNT_OF(types); i++) {
    union uv_any_req request = {.req.type = types[i]};
    EXPECT_ERROR(uv_cancel(&request.req), UV_EINVAL);
  }
}

static void expect_as_promised(uv_work_t *request, int status) {
  EXPECT_ERROR(status, request->data ? UV_ECANCELED : 0);
  finished++;
}

TEST(a_race_between_cancelling_and_beginning_has_one_winner) {
  int cancelled = 0;
  for (size_t i = 0; i < COUNT_OF(jobs); i++) {
    uv_work_t *earlier = &jobs[i - i % 3];
    EXPECT_OK(uv_queue_work(loop, &jobs[i], count_run, expect_as_promised));
    if (!earlier->data && uv_cancel((uv_req_t *)earlier) == 0) {
      earlier->data = earlier;
      cancelled++;
    }
  }
  release_jobs(loop, COUNT_OF(jobs));
  EXPECT_EQ(ran + cancelled, COUNT_OF(jobs));
}

/* The pool's size */

static void expect_hard_limit(uv_loop_t *loop, const char *setting, int limit) {
  EXPECT_OK(uv_os_setenv("UV_THREADPOOL_SIZE", setting));
  queue_jobs(loop, 0, limit, blocked_job);
  EXPECT_OK(uv_os_setenv("UV_THREADPOOL_SIZE", "20")); /* too late */
  queue_jobs(loop, limit, 2, blocked_job);
  gate_await((unsigned)limit);
  uv_sleep(60);
  EXPECT_EQ(gate_arrivals(), limit);
  release_jobs(loop, limit + 2);
}

TEST(a_size_that_is_set_before_first_use_is_a_hard_limit) {
  expect_hard_limit(loop, "6", 6);
}

TEST(a_size_of_zero_means_one) {
  expect_hard_limit(loop, "0", 1);
}

TEST(a_size_that_is_no_number_means_one) {
  expect_hard_limit(loop, "many", 1);
}

TEST(four_jobs_compute_at_once_and_no_more) {
  SKIP_IF(under_tsan() || under_qemu(), "here a thread can block for no reason");
  SKIP_IF(under_wine(), "Wine does not tell whether a thread is waiting");
  EXPECT_OK(uv_os_unsetenv("UV_THREADPOOL_SIZE"));
  queue_jobs(loop, 0, 8, busy_job);
  gate_await(4);
  uv_sleep(60);
  EXPECT_EQ(gate_arrivals(), 4);
  release_jobs(loop, 8);
}

TEST(blocked_jobs_make_room_for_others) {
  DIFFERS("elastic-pool");
  EXPECT_OK(uv_os_unsetenv("UV_THREADPOOL_SIZE"));
  queue_jobs(loop, 0, 12, blocked_job);
  queue_jobs(loop, 12, 1, count_run);
  RUN_UNTIL(loop, finished == 1);
  release_jobs(loop, 13);
}

/* Its end */

static void finish_slowly(uv_work_t *request) {
  ran++;
  uv_sleep(request == jobs ? 400 : 1); /* longer than exit waits for a blocked file call */
  (void)fputs("done ", stdout);
  (void)fflush(stdout);
}

CHILD(leave_jobs_behind) {
  EXPECT_OK(uv_os_setenv("UV_THREADPOOL_SIZE", "1"));
  queue_jobs(uv_default_loop(), 0, 3, finish_slowly);
  SLEEP_UNTIL(ran > 0);
  if (argc > 0) {
    uv_library_shutdown();
    uv_library_shutdown();
    (void)fputs("shut", stdout);
  }
  return 0;
}

TEST(exit_lets_the_user_s_jobs_finish) {
  static struct job job;
  SKIP_IF(on_windows(), "Windows ends the other threads first");
  job_prepare(&job, child_command("leave_jobs_behind", NULL));
  EXPECT_STR(job_run(&job), "done done done ");
}

TEST(shutting_the_library_down_waits_for_jobs_and_may_be_repeated) {
  static struct job job;
  job_prepare(&job, child_command("leave_jobs_behind", "shut", NULL));
  EXPECT_STR(job_run(&job), "done done done shut");
}

static void exit_now(uv_work_t *request) {
  (void)request;
  exit(7);
}

CHILD(exit_from_a_job) {
  queue_jobs(uv_default_loop(), 0, 1, exit_now);
  return uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}

TEST(a_job_may_call_exit) {
  DIFFERS("no-abort");
  static struct job job;
  job_prepare(&job, child_command("exit_from_a_job", NULL));
  EXPECT_OK(job_start(&job));
  job_finish(&job);
  EXPECT_EQ(job.status, 7);
}

static void cancel_again(uv_work_t *request, int status) {
  note_work(request, status);
  EXPECT_ERROR(uv_cancel((uv_req_t *)request), UV_EBUSY);
}

TEST(a_cancelled_job_is_called_back_once) {
  DIFFERS("cancel-once");
  uv_work_t request = {0};
  occupy_pool(loop);
  EXPECT_OK(uv_queue_work(loop, &request, empty_job, cancel_again));
  EXPECT_OK(uv_cancel((uv_req_t *)&request));
  gate_open();
  uv_run(loop, UV_RUN_DEFAULT);
  EXPECT_NOTES("work:ECANCELED");
}
