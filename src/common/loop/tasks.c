/* Ticks, microtasks, immediates, and callbacks posted from other threads. */
#include "base/members.h"
#include "loop/dispatch.h"
#include "loop/phases.h"

struct task {
  void *data;
  xuv_task_cb callback;
  struct loop *loop;
  uintptr_t mark; /* queued_mark() while it is queued */
  struct member member;
  union {
    struct list link;
    struct mail mail;
  };
};
OVERLAY(task, xuv_task_t)

/* The open loops that have ever queued a task. */
static atomic_uint loops_with_tasks;

static void uncount(struct loop *loop, struct loop_part *part) {
  (void)loop, (void)part;
  atomic_fetch_sub(&loops_with_tasks, 1);
}

/* A value that memory is unlikely to hold by chance. */
static uintptr_t queued_mark(const struct task *task) {
  return (uintptr_t)task ^ (uintptr_t)UINT64_C(0x9e3779b97f4a7c15);
}

/* A task need not be initialised, so a loop knows its own by their addresses. Only for a task that
 * might be another loop's is there nothing to go by but its mark. */
static bool is_queued_elsewhere(struct loop *loop, const struct task *task) {
  static struct loop_part counted = {uncount, NULL};
  if (!loop->parts[PART_TASKS]) {
    loop->parts[PART_TASKS] = &counted;
    atomic_fetch_add(&loops_with_tasks, 1);
  }
  return atomic_load_relaxed(&loops_with_tasks) > 1 && task->mark == queued_mark(task) &&
         task->loop != loop;
}

static bool has_jobs(const struct tasks *tasks) {
  return !list_is_empty(&tasks->ticks) || !list_is_empty(&tasks->microtasks);
}

static void update_drain_wanted(struct loop *loop) {
  const struct tasks *tasks = &loop->tasks;
  loop->drain_wanted = tasks->rule == XUV_DRAIN_AFTER_CALLBACK && (tasks->hook || has_jobs(tasks));
}

static int enqueue(struct loop *loop, struct list *queue, struct task *task, xuv_task_cb cb) {
  if (!task || !cb)
    return UV_EINVAL;
  loop_check_thread(loop, NULL, "queue a task");
  struct member **place = members_find(&loop->tasks.members, &task->member);
  if (*place || is_queued_elsewhere(loop, task))
    return UV_EBUSY;
  members_add(place, &task->member);
  task->callback = cb;
  task->loop = loop;
  task->mark = queued_mark(task);
  list_append(queue, &task->link);
  loop->tasks.queued++;
  update_drain_wanted(loop);
  return 0;
}

static void dequeue(struct task *task) {
  list_remove(&task->link);
  members_remove(members_find(&task->loop->tasks.members, &task->member));
  task->mark = 0;
  task->loop->tasks.queued--;
}

int xuv_next_tick(uv_loop_t *loop, xuv_task_t *task, xuv_task_cb cb) {
  return loop ? enqueue(loop_of(loop), &loop_of(loop)->tasks.ticks, task_of(task), cb) : UV_EINVAL;
}

int xuv_queue_microtask(uv_loop_t *loop, xuv_task_t *task, xuv_task_cb cb) {
  return loop ? enqueue(loop_of(loop), &loop_of(loop)->tasks.microtasks, task_of(task), cb)
              : UV_EINVAL;
}

int xuv_set_immediate(uv_loop_t *loop, xuv_task_t *task, xuv_task_cb cb) {
  return loop ? enqueue(loop_of(loop), &loop_of(loop)->tasks.immediates, task_of(task), cb)
              : UV_EINVAL;
}

int xuv_task_cancel(xuv_task_t *task) {
  if (!task || task_of(task)->mark != queued_mark(task_of(task)))
    return UV_EINVAL;
  dequeue(task_of(task));
  return 0;
}

static void run_all(struct loop *loop, struct list *queue, const char *kind) {
  while (!list_is_empty(queue)) {
    struct task *task = CONTAINER_OF(queue->next, struct task, link);
    dequeue(task);
    DISPATCH(loop, kind, task->callback, (xuv_task_t *)task);
  }
}

void tasks_drain(struct loop *loop) {
  struct tasks *tasks = &loop->tasks;
  if (tasks->draining)
    return;
  tasks->draining = true;
  do {
    run_all(loop, &tasks->ticks, "tick");
    run_all(loop, &tasks->microtasks, "microtask");
    if (tasks->hook)
      DISPATCH(loop, "jobs", tasks->hook, loop->public, tasks->hook_data);
  } while (has_jobs(tasks));
  tasks->draining = false;
  update_drain_wanted(loop);
}

void tasks_end_phase(struct loop *loop) {
  if (loop->tasks.rule == XUV_DRAIN_AFTER_PHASE || has_jobs(&loop->tasks))
    tasks_drain(loop);
}

void immediates_run(struct loop *loop) {
  if (list_is_empty(&loop->tasks.immediates))
    return;
  struct list batch;
  list_move(&loop->tasks.immediates, &batch);
  run_all(loop, &batch, "immediate");
}

int xuv_set_drain_rule(uv_loop_t *loop, xuv_drain_rule rule) {
  if (rule != XUV_DRAIN_AFTER_CALLBACK && rule != XUV_DRAIN_AFTER_PHASE)
    return UV_EINVAL;
  loop_of(loop)->tasks.rule = rule;
  update_drain_wanted(loop_of(loop));
  return 0;
}

void xuv_set_drain_hook(uv_loop_t *loop, xuv_drain_cb cb, void *data) {
  loop_of(loop)->tasks.hook = cb;
  loop_of(loop)->tasks.hook_data = data;
  update_drain_wanted(loop_of(loop));
}

static void run_posted(struct loop *loop, struct mail *mail) {
  struct task *task = CONTAINER_OF(mail, struct task, mail);
  atomic_fetch_sub(&loop->posts, 1);
  DISPATCH(loop, "post", task->callback, (xuv_task_t *)task);
}

int xuv_post(uv_loop_t *loop, xuv_task_t *task, xuv_task_cb cb) {
  if (!loop || !task || !cb)
    return UV_EINVAL;
  task_of(task)->callback = cb;
  task_of(task)->mark = 0;
  task_of(task)->mail.deliver = run_posted;
  atomic_fetch_add(&loop_of(loop)->posts, 1);
  mail_send(loop_of(loop), &task_of(task)->mail);
  return 0;
}
