/* Posts, finished jobs and signals reach their callbacks in batches, with timers in between. */
#include <signal.h>
#include <xuv.h>

#include "test.h"

enum {
  FLOOD = 2000,
  LARGEST_BATCH = 256
};

static xuv_task_t tasks[FLOOD];
static int calls;
static int calls_at_last_timer;

static void check_batch(uv_timer_t *timer) {
  EXPECT_LE(calls - calls_at_last_timer, LARGEST_BATCH);
  calls_at_last_timer = calls;
  EXPECT_OK(calls < FLOOD ? uv_timer_start(timer, check_batch, 0, 0) : 0);
}

static void expect_batches(uv_loop_t *loop) {
  uv_timer_t timer;
  EXPECT_OK(uv_timer_init(loop, &timer));
  EXPECT_OK(uv_timer_start(&timer, check_batch, 0, 0));
  RUN_UNTIL(loop, calls_at_last_timer == FLOOD);
  close_all(loop);
  EXPECT_EQ(calls, FLOOD);
}

static void count_post(xuv_task_t *task) {
  EXPECT(task == &tasks[calls++]);
}

static void post_all(void) {
  for (int i = 0; i < FLOOD; i++)
    EXPECT_OK(xuv_post(test_loop(), &tasks[i], count_post));
}

TEST(timers_run_between_batches_of_posts) {
  post_all();
  expect_batches(loop);
}

static uv_sem_t finished;

static void finish(uv_work_t *work) {
  (void)work;
  uv_sem_post(&finished);
}

static void count_job(uv_work_t *work, int status) {
  EXPECT(work && !status);
  calls++;
}

TEST(timers_run_between_batches_of_finished_jobs) {
  static uv_work_t jobs[FLOOD];
  EXPECT_OK(uv_sem_init(&finished, 0));
  for (int i = 0; i < FLOOD; i++)
    EXPECT_OK(uv_queue_work(loop, &jobs[i], finish, count_job));
  for (int i = 0; i < FLOOD; i++)
    uv_sem_wait(&finished);
  expect_batches(loop);
  uv_sem_destroy(&finished);
}

static void count_signal(uv_signal_t *handle, int signum) {
  EXPECT_EQ(signum, SIGINT);
  if (++calls == (intptr_t)handle->data)
    CLOSE(handle, NULL);
}

static void raise_all(uv_signal_t *handle) {
  SKIP_IF(on_windows(), "raise() does not reach a signal handle here");
  EXPECT_OK(uv_signal_init(test_loop(), handle));
  EXPECT_OK(uv_signal_start(handle, count_signal, SIGINT));
  for (int i = 0; i < FLOOD; i++)
    EXPECT_OK(raise(SIGINT));
}

TEST(timers_run_between_batches_of_signals) {
  uv_signal_t handle = {0};
  raise_all(&handle);
  expect_batches(loop);
}

TEST(a_signal_handle_closes_with_batches_still_to_come) {
  uv_signal_t handle = {.data = (void *)100};
  raise_all(&handle);
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  EXPECT_EQ(calls, 100);
}

static void post_from_job(uv_work_t *work) {
  (void)work;
  post_all();
}

static void note_job(uv_work_t *work, int status) {
  EXPECT(work && !status);
  note("job:%d", calls);
}

TEST(a_job_finishes_after_all_that_it_posted) {
  uv_work_t work;
  EXPECT_OK(uv_queue_work(loop, &work, post_from_job, note_job));
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  EXPECT_NOTES("job:2000");
}

static void note_send(uv_async_t *async) {
  note("async:%d", calls);
  CLOSE(async, NULL);
}

TEST(an_async_send_does_not_overtake_earlier_posts) {
  uv_async_t async;
  EXPECT_OK(uv_async_init(loop, &async, note_send));
  post_all();
  EXPECT_OK(uv_async_send(&async));
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  EXPECT_NOTES("async:2000");
}

enum {
  BACKLOG = 100000
};

static xuv_task_t backlog[BACKLOG];

static void count_backlog(xuv_task_t *task) {
  EXPECT(task == &backlog[calls++]);
}

static void free_handle(uv_handle_t *handle) {
  free(handle);
}

/* So many that it takes several iterations just to put them in order. */
TEST(a_long_backlog_keeps_its_order_and_lets_a_signalled_handle_close) {
  uv_async_t *closed = malloc(sizeof *closed);
  uv_async_t async;
  EXPECT_OK(uv_async_init(loop, closed, note_send));
  EXPECT_OK(uv_async_init(loop, &async, note_send));
  EXPECT_OK(uv_async_send(closed));
  for (int i = 0; i < BACKLOG; i++)
    EXPECT_OK(xuv_post(loop, &backlog[i], count_backlog));
  uv_run(loop, UV_RUN_NOWAIT);
  EXPECT_OK(uv_async_send(&async));
  CLOSE(closed, free_handle);
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  EXPECT_NOTES("async:100000");
}

static void count_send(uv_async_t *async) {
  EXPECT_EQ((intptr_t)async->data, calls++);
}

TEST(any_number_of_async_handles_are_called_in_one_pass) {
  static uv_async_t asyncs[FLOOD];
  for (intptr_t i = 0; i < FLOOD; i++) {
    EXPECT_OK(uv_async_init(loop, &asyncs[i], count_send));
    asyncs[i].data = (void *)i;
  }
  for (int i = FLOOD - 1; i >= 0; i--)
    EXPECT_OK(uv_async_send(&asyncs[i]));
  uv_run(loop, UV_RUN_NOWAIT);
  EXPECT_EQ(calls, FLOOD);
  close_all(loop);
}
