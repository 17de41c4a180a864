/* Posting to a loop from other threads, and draining one. */
#include <xuv.h>

#include "network.h"

TEST(the_version_is_the_same_as_number_and_as_text) {
  char text[32];
  unsigned packed = xuv_version();
  (void)snprintf(text, sizeof text, "%u.%u.%u", packed >> 16, packed >> 8 & 255, packed & 255);
  EXPECT_STR(xuv_version_string(), text);
}

static void note_post(xuv_task_t *task) {
  (void)task;
  note("post");
}

TEST(a_post_keeps_the_loop_alive_and_cannot_be_cancelled) {
  xuv_task_t task;
  EXPECT_ERROR(xuv_post(loop, &task, NULL), UV_EINVAL);
  EXPECT_OK(xuv_post(loop, &task, note_post));
  EXPECT_ERROR(xuv_task_cancel(&task), UV_EINVAL);
  EXPECT_ERROR(uv_loop_close(loop), UV_EBUSY);
  EXPECT_NOTES("");
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT_NOTES("post");
}

enum {
  POSTERS = 4,
  POSTS = 5000
};

static struct poster {
  uv_thread_t thread;
  xuv_task_t tasks[POSTS];
  size_t called;
} posters[POSTERS];
static int total;

static void count_post(xuv_task_t *task) {
  struct poster *poster = task->data;
  EXPECT(task == &poster->tasks[poster->called++]);
  total++;
}

static void post_all(void *argument) {
  struct poster *poster = argument;
  for (size_t i = 0; i < POSTS; i++) {
    poster->tasks[i].data = poster;
    EXPECT_OK(xuv_post(test_loop(), &poster->tasks[i], count_post));
  }
}

TEST(each_threads_posts_are_called_once_and_in_order) {
  uv_async_t keep_alive;
  EXPECT_OK(uv_async_init(loop, &keep_alive, NULL));
  for (size_t i = 0; i < POSTERS; i++)
    EXPECT_OK(uv_thread_create(&posters[i].thread, post_all, &posters[i]));
  RUN_UNTIL(loop, total == POSTERS * POSTS);
  for (size_t i = 0; i < POSTERS; i++)
    EXPECT_OK(uv_thread_join(&posters[i].thread));
  close_all(loop);
}

static void open_another(uv_write_t *request, int status) {
  static uv_idle_t idle = {.data = "late"};
  note_write(request, status);
  EXPECT_OK(uv_idle_init(test_loop(), &idle));
  EXPECT_OK(uv_idle_start(&idle, note_idle));
  EXPECT_ERROR(xuv_loop_drain(test_loop(), NULL), UV_EBUSY);
}

static int closed;

static void count_close(uv_handle_t *handle) {
  (void)handle;
  closed++;
}

static void do_nothing(uv_work_t *work) {
  (void)work;
}

static void mark_done(uv_work_t *work, int status) {
  work->data = status ? NULL : work;
}

TEST(draining_closes_everything_even_what_opens_meanwhile) {
  uv_pipe_t ends[2];
  uv_timer_t timer;
  uv_write_t write = {0};
  uv_work_t work = {0};
  pipe_pair(loop, &ends[0], &ends[1], 0);
  EXPECT_OK(uv_write(&write, STREAM_OF(&ends[0]), bulk_buffer(), 1, open_another));
  EXPECT_OK(uv_timer_init(loop, &timer));
  EXPECT_OK(uv_timer_start(&timer, note_timer, UINT64_MAX, 0));
  EXPECT_OK(uv_queue_work(loop, &work, do_nothing, mark_done));
  CLOSE(&timer, NULL);

  EXPECT_OK(xuv_loop_drain(loop, count_close));
  EXPECT(strncmp(notes(), "write:", 6) == 0 && !strchr(notes(), ' '));
  EXPECT_EQ(closed, 3);
  EXPECT(work.data == &work);
  EXPECT(!uv_loop_alive(loop));
}
