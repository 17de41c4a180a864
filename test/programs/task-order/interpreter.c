/* Runs a program of compare.js on xuv, and prints the position of each step as it runs. */
#include <stdio.h>
#include <string.h>
#include <xuv.h>

enum {
  LONGEST_PROGRAM = 1024
};

static union step {
  xuv_task_t task;
  uv_timer_t timer;
  uv_fs_t file;
} steps[LONGEST_PROGRAM];
static const char *program;

static void queue_steps(size_t position);

static void run(void *step) {
  size_t position = (size_t)((union step *)step - steps);
  printf("%zu ", position);
  if (program[position + 1] == '(')
    queue_steps(position + 2);
}

static void on_task(xuv_task_t *task) {
  run(task);
}

static void on_timer(uv_timer_t *timer) {
  run(timer);
}

static void on_file(uv_fs_t *request) {
  uv_fs_req_cleanup(request);
  run(request);
}

static void queue_step(char kind, union step *step) {
  uv_loop_t *loop = uv_default_loop();
  switch (kind) {
  case 't': xuv_next_tick(loop, &step->task, on_task); break;
  case 'm': xuv_queue_microtask(loop, &step->task, on_task); break;
  case 'i': xuv_set_immediate(loop, &step->task, on_task); break;
  case 'f': uv_fs_stat(loop, &step->file, ".", on_file); break;
  default: uv_timer_init(loop, &step->timer); uv_timer_start(&step->timer, on_timer, 0, 0);
  }
}

static void queue_steps(size_t position) {
  for (int depth = 0; program[position] && depth >= 0; position++) {
    char kind = program[position];
    if (kind == '(' || kind == ')')
      depth += kind == '(' ? 1 : -1;
    else if (depth == 0)
      queue_step(kind, &steps[position]);
  }
}

int main(int argc, char **argv) {
  if (argc != 2 || strlen(argv[1]) >= LONGEST_PROGRAM)
    return 2;
  program = argv[1];
  queue_steps(0);
  return uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}
