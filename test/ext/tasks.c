/* Ticks, microtasks and immediates. test/programs/task-order compares their order with Node.js. */
#include <xuv.h>

#include "events.h"

static xuv_task_t tasks[16];
static size_t tasks_used;

static xuv_task_t *named(const char *name) {
  xuv_task_t *task = &tasks[tasks_used++];
  task->data = (void *)name;
  return task;
}

static void note_task(xuv_task_t *task) {
  note("%s", (const char *)task->data);
}

static void start_timer(uv_timer_t *timer, const char *name, uv_timer_cb cb) {
  EXPECT_OK(uv_timer_init(test_loop(), timer));
  timer->data = (void *)name;
  EXPECT_OK(uv_timer_start(timer, cb, 0, 0));
}

TEST(a_tick_runs_before_a_microtask_queued_earlier) {
  EXPECT_OK(xuv_queue_microtask(loop, named("job"), note_task));
  EXPECT_OK(xuv_next_tick(loop, named("tick"), note_task));
  EXPECT_NOTES("");
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT_NOTES("tick job");
}

static void chain_microtask(xuv_task_t *task) {
  static int links;
  note("job%d", ++links);
  if (links < 3)
    EXPECT_OK(xuv_queue_microtask(test_loop(), task, chain_microtask));
}

TEST(chained_microtasks_run_before_a_timer) {
  uv_timer_t timer;
  start_timer(&timer, NULL, note_timer);
  EXPECT_OK(xuv_queue_microtask(loop, named("job"), chain_microtask));
  uv_run(loop, UV_RUN_DEFAULT);
  EXPECT_NOTES("job1 job2 job3 timer");
  close_all(loop);
}

static void queue_tick(xuv_task_t *task) {
  note_task(task);
  EXPECT_OK(xuv_next_tick(test_loop(), named("tick"), note_task));
}

TEST(a_tick_from_a_microtask_waits_for_the_other_microtasks) {
  EXPECT_OK(xuv_queue_microtask(loop, named("job1"), queue_tick));
  EXPECT_OK(xuv_queue_microtask(loop, named("job2"), note_task));
  uv_run(loop, UV_RUN_DEFAULT);
  EXPECT_NOTES("job1 job2 tick");
}

static void timer_with_job(uv_timer_t *timer) {
  note("timer%s", (const char *)timer->data + 3);
  EXPECT_OK(xuv_queue_microtask(timer->loop, named(timer->data), note_task));
}

static void run_two_timers(uv_loop_t *loop) {
  uv_timer_t timers[2];
  start_timer(&timers[0], "job1", timer_with_job);
  start_timer(&timers[1], "job2", timer_with_job);
  uv_run(loop, UV_RUN_DEFAULT);
  close_all(loop);
}

TEST(the_loop_drains_after_each_callback) {
  run_two_timers(loop);
  EXPECT_NOTES("timer1 job1 timer2 job2");
}

TEST(the_older_rule_drains_after_each_phase) {
  EXPECT_ERROR(xuv_set_drain_rule(loop, (xuv_drain_rule)7), UV_EINVAL);
  EXPECT_OK(xuv_set_drain_rule(loop, XUV_DRAIN_AFTER_PHASE));
  run_two_timers(loop);
  EXPECT_NOTES("timer1 timer2 job1 job2");
}

static void on_stat(uv_fs_t *request) {
  static uv_timer_t timer;
  start_timer(&timer, NULL, note_timer);
  EXPECT_OK(xuv_set_immediate(request->loop, named("immediate"), note_task));
  uv_fs_req_cleanup(request);
}

TEST(after_io_an_immediate_runs_before_a_timer) {
  uv_fs_t request;
  EXPECT_OK(uv_fs_stat(loop, &request, ".", on_stat));
  uv_run(loop, UV_RUN_DEFAULT);
  EXPECT_NOTES("immediate timer");
  close_all(loop);
}

TEST(a_tick_from_an_immediate_runs_before_the_next_immediate) {
  EXPECT_OK(xuv_set_immediate(loop, named("first"), queue_tick));
  EXPECT_OK(xuv_set_immediate(loop, named("second"), note_task));
  uv_run(loop, UV_RUN_DEFAULT);
  EXPECT_NOTES("first tick second");
}

static void queue_immediate(xuv_task_t *task) {
  note_task(task);
  EXPECT_OK(xuv_set_immediate(test_loop(), named("inner"), note_task));
}

TEST(an_immediate_from_an_immediate_waits_an_iteration) {
  EXPECT_OK(xuv_set_immediate(loop, named("outer"), queue_immediate));
  EXPECT_NE(uv_run(loop, UV_RUN_ONCE), 0);
  EXPECT_NOTES("outer");
  EXPECT_EQ(uv_run(loop, UV_RUN_ONCE), 0);
  EXPECT_NOTES("inner");
}

TEST(a_queued_task_keeps_the_loop_alive_and_awake) {
  xuv_task_t *task = named("never");
  EXPECT_OK(xuv_set_immediate(loop, task, note_task));
  EXPECT(uv_loop_alive(loop));
  EXPECT_EQ(uv_backend_timeout(loop), 0);
  EXPECT_ERROR(uv_loop_close(loop), UV_EBUSY);
  EXPECT_OK(xuv_task_cancel(task));
  EXPECT(!uv_loop_alive(loop));
}

static void cancel_next(xuv_task_t *task) {
  note_task(task);
  EXPECT_ERROR(xuv_task_cancel(task), UV_EINVAL);
  EXPECT_OK(xuv_task_cancel(task + 1));
  EXPECT_ERROR(xuv_task_cancel(task + 1), UV_EINVAL);
}

TEST(a_task_can_cancel_the_next_in_its_queue) {
  int (*const queues[])(uv_loop_t *, xuv_task_t *,
                        xuv_task_cb) = {xuv_next_tick, xuv_queue_microtask, xuv_set_immediate};
  for (size_t i = 0; i < COUNT_OF(queues); i++) {
    EXPECT_OK(queues[i](loop, named("a"), cancel_next));
    EXPECT_OK(queues[i](loop, named("b"), note_task));
    EXPECT_OK(queues[i](loop, named("c"), note_task));
    uv_run(loop, UV_RUN_DEFAULT);
    EXPECT_NOTES("a c");
  }
}

TEST(misuse_of_a_task_is_refused) {
  xuv_task_t *task = named("once");
  memset(task->reserved, 0xa5, sizeof task->reserved);
  EXPECT_ERROR(xuv_task_cancel(task), UV_EINVAL);
  EXPECT_ERROR(xuv_next_tick(loop, task, NULL), UV_EINVAL);
  EXPECT_ERROR(xuv_queue_microtask(loop, NULL, note_task), UV_EINVAL);
  EXPECT_ERROR(xuv_set_immediate(NULL, task, note_task), UV_EINVAL);
  EXPECT_OK(xuv_next_tick(loop, task, note_task));
  EXPECT_ERROR(xuv_set_immediate(loop, task, note_task), UV_EBUSY);
  uv_run(loop, UV_RUN_DEFAULT);
  EXPECT_NOTES("once");
}

TEST(a_task_is_not_judged_by_what_its_memory_held_before) {
  xuv_task_t *task = named("again");
  EXPECT_OK(xuv_next_tick(loop, task, note_task));
  xuv_task_t while_queued = *task;
  EXPECT_OK(xuv_task_cancel(task));
  *task = while_queued;
  EXPECT_OK(xuv_next_tick(loop, task, note_task));
  uv_run(loop, UV_RUN_DEFAULT);
  EXPECT_NOTES("again");
}

TEST(each_of_many_tasks_is_known_to_be_queued_by_any_loop) {
  static xuv_task_t many[1000];
  uv_loop_t other;
  EXPECT_OK(uv_loop_init(&other));
  for (size_t i = 0; i < COUNT_OF(many); i++)
    EXPECT_OK(xuv_set_immediate(loop, &many[i], note_task));
  for (size_t i = 0; i < COUNT_OF(many); i += 3)
    EXPECT_OK(xuv_task_cancel(&many[i]));
  for (size_t i = 0; i < COUNT_OF(many); i++) {
    EXPECT_ERROR(xuv_next_tick(loop, &many[i], note_task), i % 3 ? UV_EBUSY : 0);
    EXPECT_ERROR(xuv_next_tick(&other, &many[i], note_task), UV_EBUSY);
  }
  for (size_t i = 0; i < COUNT_OF(many); i++)
    EXPECT_OK(xuv_task_cancel(&many[i]));
  EXPECT(!uv_loop_alive(loop));
  EXPECT_OK(uv_loop_close(&other));
}

static void run_own_jobs(uv_loop_t *loop, void *ticks_left) {
  note("hook");
  if (*(int *)ticks_left > 0 && (*(int *)ticks_left)--)
    EXPECT_OK(xuv_next_tick(loop, named("tick"), note_task));
}

TEST(the_hook_runs_in_every_drain_and_again_after_what_it_queues) {
  uv_timer_t timer;
  int ticks_left = 1;
  xuv_set_drain_hook(loop, run_own_jobs, &ticks_left);
  EXPECT(!uv_loop_alive(loop));
  start_timer(&timer, "job1", timer_with_job);
  uv_run(loop, UV_RUN_DEFAULT);
  EXPECT_NOTES("hook tick hook timer1 job1 hook");
  xuv_set_drain_hook(loop, NULL, NULL);
  close_all(loop);
  EXPECT_NOTES("");
}

static void run_nested(xuv_task_t *task) {
  queue_tick(task);
  EXPECT_EQ(uv_run(test_loop(), UV_RUN_DEFAULT), 0);
  note("back");
}

TEST(a_run_inside_a_task_drains_too) {
  EXPECT_OK(xuv_next_tick(loop, named("outer"), run_nested));
  uv_run(loop, UV_RUN_DEFAULT);
  EXPECT_NOTES("outer tick back");
}
