/* Records phases, callbacks and pool work in timeline.json, which Perfetto opens. For a program
 * that you cannot change, use `xuv-run --trace timeline.json PROGRAM`. */

#include "../example.h"

#include <xuv.h>

static void compute(uv_work_t *work) {
  (void)work;
  uv_sleep(5);
}

static void on_computed(uv_work_t *work, int status) {
  (void)work;
  MUST(status);
  uv_sleep(1);
}

int main(void) {
  uv_loop_t loop;
  uv_work_t jobs[3];
  MUST(xuv_trace_start("timeline.json")); /* It covers the loops initialised from now on. */
  MUST(uv_loop_init(&loop));
  for (int i = 0; i < 3; i++)
    MUST(uv_queue_work(&loop, &jobs[i], compute, on_computed));
  uv_run(&loop, UV_RUN_DEFAULT);
  MUST(uv_loop_close(&loop));
  MUST(xuv_trace_stop());
  puts("wrote timeline.json");
  return 0;
}
