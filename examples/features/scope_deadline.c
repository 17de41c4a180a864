/* A task with a socket, a timer and a job, which all end at one deadline. Its memory is freed in
 * one place, after the last of their callbacks. */

#include "../example.h"

#include <xuv.h>

struct task {
  xuv_scope_t scope;
  uv_udp_t socket;
  uv_timer_t reminder;
  uv_work_t search;
};

/* On a worker. Left alone, it would never end. */
static void search(uv_work_t *request) {
  while (!xuv_work_is_cancelled(request))
    uv_sleep(1);
}

static void on_searched(uv_work_t *request, int status) {
  (void)request, (void)status;
  printf("the search has stopped\n");
}

static void remind(uv_timer_t *timer) {
  (void)timer;
  printf("still searching\n");
}

static void on_task_over(uv_handle_t *scope) {
  struct task *task = scope->data;
  printf("the task is over: %s\n", uv_err_name(task->scope.status));
  free(task);
}

int main(void) {
  uv_loop_t *loop = uv_default_loop();
  struct task *task = allocate(sizeof *task);
  task->scope.data = task;
  MUST(xuv_scope_init(loop, &task->scope, on_task_over));

  MUST(uv_udp_init_ex(loop, &task->socket, AF_INET));
  MUST(xuv_scope_add_handle(&task->scope, (uv_handle_t *)&task->socket, NULL));
  MUST(uv_timer_init(loop, &task->reminder));
  MUST(xuv_scope_add_handle(&task->scope, (uv_handle_t *)&task->reminder, NULL));
  MUST(uv_timer_start(&task->reminder, remind, 0, 60000));
  MUST(uv_queue_work(loop, &task->search, search, on_searched));
  MUST(xuv_scope_add_req(&task->scope, (uv_req_t *)&task->search));

  MUST(xuv_scope_set_timeout(&task->scope, 50));
  uv_run(loop, UV_RUN_DEFAULT);
  return MUST(uv_loop_close(loop));
}
