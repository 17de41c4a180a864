/* The thread pool, with jobs that do nothing. */
#include "workloads.h"

static void do_nothing(uv_work_t *work) {
  (void)work;
}

static void queue_again(uv_work_t *work, int status) {
  REQUIRE(status == 0);
  if (!bench_count(64))
    bench_finish();
  REQUIRE(uv_queue_work(LOOP, work, do_nothing, queue_again) == 0);
}

void bench_pool(unsigned size) {
  uv_work_t *works = bench_allocate(size, sizeof *works);
  for (unsigned i = 0; i < size; i++)
    REQUIRE(uv_queue_work(LOOP, &works[i], do_nothing, queue_again) == 0);
  run_loop();
}

static uv_timer_t pace;

static void queue_one(uv_timer_t *timer);

static void wait_a_moment(uv_work_t *work, int status) {
  (void)work;
  REQUIRE(status == 0);
  if (!bench_count(1))
    bench_finish();
  uv_timer_start(&pace, queue_one, 1, 0);
}

static void queue_one(uv_timer_t *timer) {
  static uv_work_t work;
  REQUIRE(uv_queue_work(timer->loop, &work, do_nothing, wait_a_moment) == 0);
}

/* A job every millisecond. */
void bench_pool_paced(unsigned size) {
  (void)size;
  uv_timer_init(LOOP, &pace);
  queue_one(&pace);
  run_loop();
}
