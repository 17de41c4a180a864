/* Which threads run the jobs of a program that was written for libuv. */
#include <stdatomic.h>

#include "gate.h"

static uv_work_t jobs[8];
static uv_key_t seen;
static atomic_uint threads_seen;

/* As luv does, to give each worker a Lua state. */
static void count_thread(uv_work_t *request) {
  if (!uv_key_get(&seen))
    threads_seen++;
  uv_key_set(&seen, request);
  uv_sleep(30);
}

static void run_rounds(uv_loop_t *loop) {
  EXPECT_OK(uv_key_create(&seen));
  for (int round = 0; round < 3; round++) {
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
      EXPECT_OK(uv_queue_work(loop, &jobs[i], count_thread, NULL));
    EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  }
}

TEST(sleeping_jobs_see_at_most_four_threads) {
  EXPECT_OK(uv_os_unsetenv("UV_THREADPOOL_SIZE"));
  run_rounds(loop);
  EXPECT_LE(threads_seen, 4);
}

TEST(sleeping_jobs_see_no_more_threads_than_the_size_that_is_set) {
  EXPECT_OK(uv_os_setenv("UV_THREADPOOL_SIZE", "3"));
  run_rounds(loop);
  EXPECT_LE(threads_seen, 3);
}

static void note_file(uv_fs_t *request) {
  note_status(NULL, "file", request->result);
  uv_fs_req_cleanup(request);
}

static void block_four_of_the_jobs(uv_loop_t *loop) {
  EXPECT_OK(uv_os_unsetenv("UV_THREADPOOL_SIZE"));
  for (size_t i = 0; i < COUNT_OF(jobs); i++)
    EXPECT_OK(uv_queue_work(loop, &jobs[i], blocked_job, NULL));
  gate_await(4);
}

TEST(blocked_jobs_hold_up_other_jobs_but_no_file_call) {
  DIFFERS("elastic-pool");
  uv_fs_t request;
  block_four_of_the_jobs(loop);
  EXPECT_OK(uv_fs_mkdir(loop, &request, "folder", 0700, note_file));
  AWAIT_NOTES(loop, "file:ok");
  EXPECT_EQ(gate_arrivals(), 4);
  gate_open();
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
}

TEST(with_a_size_that_is_set_file_calls_wait_behind_jobs) {
  uv_fs_t request;
  occupy_pool(loop);
  EXPECT_OK(uv_fs_mkdir(loop, &request, "folder", 0700, note_file));
  EXPECT_OK(uv_cancel((uv_req_t *)&request));
  gate_open();
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  EXPECT_NOTES("file:ECANCELED");
}

#ifndef TEST_ON_LIBUV
#  include <xuv.h>

TEST(resizing_the_default_pool_gives_one_pool_for_jobs_and_file_calls) {
  uv_fs_t request;
  xuv_pool_info_t info;
  block_four_of_the_jobs(loop);
  EXPECT_OK(xuv_pool_resize(xuv_default_pool(), 5));
  gate_await(5);
  EXPECT_OK(uv_fs_mkdir(loop, &request, "folder", 0700, note_file));
  EXPECT_OK(xuv_pool_info(xuv_default_pool(), &info));
  EXPECT_EQ(info.waiting, 3 + 1);
  EXPECT_OK(xuv_pool_resize(xuv_default_pool(), XUV_POOL_ELASTIC));
  gate_await(COUNT_OF(jobs));
  AWAIT_NOTES(loop, "file:ok");
  gate_open();
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
}
#endif
