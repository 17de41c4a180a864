/* Pools of the user's own. */
#include <xuv.h>

#include "gate.h"

static xuv_pool_t *pool;
static uv_work_t jobs[200];
static size_t finished;

static xuv_pool_info_t info_of(xuv_pool_t *any) {
  xuv_pool_info_t info;
  EXPECT_OK(xuv_pool_info(any, &info));
  return info;
}

static void count_finish(uv_work_t *request, int status) {
  (void)request;
  EXPECT_OK(status);
  finished++;
}

static void queue_jobs(uv_loop_t *loop, size_t count, uv_work_cb work) {
  for (size_t i = 0; i < count; i++)
    EXPECT_OK(xuv_queue_work(loop, pool, &jobs[i], work, count_finish));
}

static void release_jobs(uv_loop_t *loop, size_t count) {
  gate_open();
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  EXPECT_EQ(finished, count);
}

static void expect_exactly_running(unsigned count, unsigned waiting) {
  gate_await(count);
  uv_sleep(30);
  EXPECT_EQ(info_of(pool).running, count);
  EXPECT_EQ(info_of(pool).waiting, waiting);
}

TEST(a_pool_starts_threads_on_demand_up_to_its_size) {
  EXPECT_OK(xuv_pool_create(&pool, 3));
  EXPECT_EQ(info_of(pool).size, 3);
  EXPECT_EQ(info_of(pool).threads, 0);
  queue_jobs(loop, 5, blocked_job);
  expect_exactly_running(3, 2);
  EXPECT_EQ(info_of(pool).threads, 3);
  EXPECT_EQ(info_of(xuv_default_pool()).threads, 0);
  release_jobs(loop, 5);
  EXPECT_OK(xuv_pool_destroy(pool));
}

TEST(a_larger_size_starts_waiting_jobs_and_a_smaller_lets_running_ones_finish) {
  EXPECT_OK(xuv_pool_create(&pool, 1));
  queue_jobs(loop, 6, blocked_job);
  EXPECT_OK(xuv_pool_resize(pool, 4));
  expect_exactly_running(4, 2);
  EXPECT_OK(xuv_pool_resize(pool, 1));
  expect_exactly_running(4, 2);
  release_jobs(loop, 6);
  SLEEP_UNTIL(info_of(pool).threads == 1);
  EXPECT_OK(xuv_pool_destroy(pool));
}

static uv_barrier_t barrier;

static void meet_the_others(uv_work_t *request) {
  (void)request;
  uv_barrier_wait(&barrier);
}

/* In many pools, since it must hold whichever worker wakes first. */
TEST(a_smaller_size_ends_idle_threads) {
  xuv_pool_t *pools[12];
  for (size_t i = 0; i < COUNT_OF(pools); i++) {
    EXPECT_OK(xuv_pool_create(&pool, 8));
    EXPECT_OK(uv_barrier_init(&barrier, 8));
    queue_jobs(loop, 8, meet_the_others);
    EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
    uv_barrier_destroy(&barrier);
    EXPECT_OK(xuv_pool_resize(pool, 2));
    pools[i] = pool;
  }
  for (size_t i = 0; i < COUNT_OF(pools); i++) {
    SLEEP_UNTIL(info_of(pools[i]).threads == 2);
    EXPECT_OK(xuv_pool_destroy(pools[i]));
  }
}

TEST(a_pool_made_elastic_grows_to_128_blocked_jobs_and_shrinks_to_four) {
  EXPECT_OK(xuv_pool_create(&pool, 1));
  queue_jobs(loop, 130, blocked_job);
  EXPECT_OK(xuv_pool_resize(pool, XUV_POOL_ELASTIC));
  EXPECT_EQ(info_of(pool).size, XUV_POOL_ELASTIC);
  expect_exactly_running(128, 2);
  release_jobs(loop, 130);
  SLEEP_UNTIL(info_of(pool).threads <= 4);
  EXPECT_OK(xuv_pool_destroy(pool));
}

TEST(the_default_pool_takes_its_size_from_the_environment_and_can_be_resized) {
  EXPECT_OK(uv_os_setenv("UV_THREADPOOL_SIZE", "5000"));
  pool = xuv_default_pool();
  EXPECT_EQ(info_of(pool).size, XUV_POOL_MAX_SIZE);
  EXPECT_OK(xuv_pool_resize(pool, 2));
  EXPECT_OK(uv_queue_work(loop, &jobs[0], blocked_job, count_finish));
  EXPECT_OK(xuv_queue_work(loop, NULL, &jobs[1], blocked_job, count_finish));
  EXPECT_OK(xuv_queue_work(loop, pool, &jobs[2], blocked_job, count_finish));
  expect_exactly_running(2, 1);
  release_jobs(loop, 3);
}

TEST(a_full_default_pool_does_not_hold_up_another) {
  occupy_pool(loop);
  EXPECT_OK(xuv_pool_create(&pool, 2));
  queue_jobs(loop, COUNT_OF(jobs), empty_job);
  RUN_UNTIL(loop, finished == COUNT_OF(jobs));
  EXPECT_OK(xuv_pool_destroy(pool));
  release_jobs(loop, COUNT_OF(jobs));
}

TEST(a_job_that_waits_in_any_pool_can_be_cancelled) {
  uv_work_t waiting = {0};
  EXPECT_OK(xuv_pool_create(&pool, 1));
  queue_jobs(loop, 1, blocked_job);
  gate_await(1);
  EXPECT_OK(xuv_queue_work(loop, pool, &waiting, blocked_job, note_work));
  EXPECT_ERROR(uv_cancel((uv_req_t *)&jobs[0]), UV_EBUSY);
  EXPECT_OK(uv_cancel((uv_req_t *)&waiting));
  EXPECT_EQ(info_of(pool).waiting, 0);
  AWAIT_NOTES(loop, "work:ECANCELED");
  release_jobs(loop, 1);
  EXPECT_EQ(gate_arrivals(), 1);
  EXPECT_OK(xuv_pool_destroy(pool));
}

static void destroy_pool(uv_work_t *request, int status) {
  (void)request;
  EXPECT_OK(status);
  note_status(NULL, "destroy", xuv_pool_destroy(pool));
}

TEST(a_pool_is_busy_until_its_last_job_s_callback) {
  EXPECT_OK(xuv_pool_create(&pool, 1));
  EXPECT_OK(xuv_queue_work(loop, pool, &jobs[0], blocked_job, destroy_pool));
  EXPECT_ERROR(xuv_pool_destroy(pool), UV_EBUSY);
  gate_open();
  AWAIT_NOTES(loop, "destroy:ok");
  for (int round = 0; round < 50; round++) {
    EXPECT_OK(xuv_pool_create(&pool, XUV_POOL_ELASTIC));
    EXPECT_OK(xuv_queue_work(loop, pool, &jobs[0], empty_job, destroy_pool));
    AWAIT_NOTES(loop, "destroy:ok");
  }
}

static void note_file(uv_fs_t *request) {
  note_status(request->data, "file", request->result);
  uv_fs_req_cleanup(request);
}

TEST(later_file_work_goes_to_the_loop_s_file_pool) {
  uv_fs_t earlier = {.data = "earlier"};
  uv_fs_t later = {.data = "later"};
  occupy_pool(loop);
  EXPECT_OK(uv_fs_mkdir(loop, &earlier, "a", 0700, note_file));
  EXPECT_OK(xuv_pool_create(&pool, 1));
  EXPECT_OK(xuv_loop_set_file_pool(loop, pool));
  EXPECT_OK(uv_queue_work(loop, &jobs[0], empty_job, note_work));
  EXPECT_OK(uv_fs_mkdir(loop, &later, "b", 0700, note_file));
  AWAIT_NOTES(loop, "later:file:ok");
  EXPECT_ERROR(xuv_pool_destroy(pool), UV_EBUSY);
  EXPECT_OK(xuv_loop_set_file_pool(loop, NULL));
  EXPECT_OK(xuv_pool_destroy(pool));
  gate_open();
  AWAIT_NOTES(loop, "earlier:file:ok work:ok");
}

TEST(file_work_waits_its_turn_in_a_full_file_pool) {
  uv_fs_t request = {0};
  EXPECT_OK(xuv_pool_create(&pool, 1));
  EXPECT_OK(xuv_loop_set_file_pool(loop, pool));
  queue_jobs(loop, 1, blocked_job);
  gate_await(1);
  EXPECT_OK(uv_fs_stat(loop, &request, ".", note_file));
  EXPECT_EQ(info_of(pool).waiting, 1);
  release_jobs(loop, 1);
  EXPECT_NOTES("file:ok");
  EXPECT_OK(xuv_loop_set_file_pool(loop, NULL));
  EXPECT_OK(xuv_pool_destroy(pool));
}

static void use_shared_pool(void *first) {
  uv_loop_t loop;
  EXPECT_OK(uv_loop_init(&loop));
  EXPECT_OK(xuv_loop_set_file_pool(&loop, pool));
  for (unsigned i = 0; i < COUNT_OF(jobs) / 4; i++) {
    EXPECT_OK(xuv_queue_work(&loop, pool, (uv_work_t *)first + i, blocked_job, NULL));
    EXPECT_OK(xuv_pool_resize(pool, i % 5));
  }
  EXPECT_OK(uv_run(&loop, UV_RUN_DEFAULT));
  EXPECT_OK(uv_loop_close(&loop));
}

TEST_BARE(loops_on_several_threads_share_and_resize_a_pool_and_leave_it_as_they_close) {
  uv_thread_t threads[4];
  gate_open();
  EXPECT_OK(xuv_pool_create(&pool, 2));
  for (size_t i = 0; i < COUNT_OF(threads); i++)
    EXPECT_OK(uv_thread_create(&threads[i], use_shared_pool, &jobs[i * COUNT_OF(jobs) / 4]));
  for (size_t i = 0; i < COUNT_OF(threads); i++)
    EXPECT_OK(uv_thread_join(&threads[i]));
  EXPECT_EQ(gate_arrivals(), COUNT_OF(jobs));
  EXPECT_OK(xuv_pool_destroy(pool));
}

TEST(shutting_the_library_down_ends_the_threads_of_every_pool) {
  EXPECT_OK(xuv_pool_create(&pool, 2));
  queue_jobs(loop, 20, empty_job);
  uv_library_shutdown();
  EXPECT_EQ(info_of(pool).threads + info_of(pool).waiting, 0);
  release_jobs(loop, 20);
  EXPECT_OK(xuv_pool_destroy(pool));
}

TEST(bad_arguments_are_refused) {
  xuv_pool_info_t info;
  EXPECT_ERROR(xuv_pool_create(NULL, 1), UV_EINVAL);
  EXPECT_ERROR(xuv_pool_create(&pool, XUV_POOL_MAX_SIZE + 1), UV_EINVAL);
  EXPECT_OK(xuv_pool_create(&pool, XUV_POOL_MAX_SIZE));
  EXPECT_ERROR(xuv_pool_resize(pool, XUV_POOL_MAX_SIZE + 1), UV_EINVAL);
  EXPECT_ERROR(xuv_pool_resize(NULL, 1), UV_EINVAL);
  EXPECT_ERROR(xuv_pool_info(NULL, &info), UV_EINVAL);
  EXPECT_ERROR(xuv_pool_info(pool, NULL), UV_EINVAL);
  EXPECT_ERROR(xuv_queue_work(loop, pool, &jobs[0], NULL, note_work), UV_EINVAL);
  EXPECT_ERROR(xuv_pool_destroy(NULL), UV_EINVAL);
  EXPECT_ERROR(xuv_pool_destroy(xuv_default_pool()), UV_EINVAL);
  EXPECT_OK(xuv_pool_destroy(pool));
}
