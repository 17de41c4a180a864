/* A gate at which threads wait until the test opens it. */
#include "gate.h"

#include <stdatomic.h>

static uv_mutex_t lock;
static uv_cond_t opened;
static atomic_uint arrived;
static atomic_bool is_open;

static void prepare(void) {
  EXPECT_OK(uv_mutex_init(&lock));
  EXPECT_OK(uv_cond_init(&opened));
}

static void enter(void) {
  static uv_once_t once = UV_ONCE_INIT;
  uv_once(&once, prepare);
  uv_mutex_lock(&lock);
}

void gate_pass(void) {
  enter();
  arrived++;
  while (!is_open)
    uv_cond_wait(&opened, &lock);
  uv_mutex_unlock(&lock);
}

void blocked_job(uv_work_t *request) {
  (void)request;
  gate_pass();
}

void busy_job(uv_work_t *request) {
  (void)request;
  arrived++;
  while (!atomic_load_explicit(&is_open, memory_order_relaxed))
    continue;
}

void empty_job(uv_work_t *request) {
  (void)request;
}

void note_work(uv_work_t *request, int status) {
  note_status(request->data, "work", status);
}

unsigned gate_arrivals(void) {
  return arrived;
}

void gate_await(unsigned arrivals) {
  SLEEP_UNTIL(arrived >= arrivals);
}

void gate_open(void) {
  enter();
  is_open = true;
  uv_cond_broadcast(&opened);
  uv_mutex_unlock(&lock);
}

void occupy_pool(uv_loop_t *loop) {
  static uv_work_t blocking_job;
  EXPECT_OK(uv_os_setenv("UV_THREADPOOL_SIZE", "1"));
  EXPECT_OK(uv_queue_work(loop, &blocking_job, blocked_job, NULL));
  gate_await(1);
}
