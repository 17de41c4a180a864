/* How long a pool's workers live, as their thread-local values show it. */
#include <pthread.h>
#include <stdatomic.h>
#include <xuv.h>

#include "gate.h"

enum {
  FIRST = 4,
  BURST = 12
};

static xuv_pool_t *pool;
static pthread_key_t key;
static uv_barrier_t barrier;
static atomic_uint made;

static unsigned count_threads(void) {
  xuv_pool_info_t info;
  EXPECT_OK(xuv_pool_info(pool, &info));
  return info.threads;
}

static void mark_thread_and_wait(uv_work_t *request) {
  if (!pthread_getspecific(key)) {
    EXPECT_OK(pthread_setspecific(key, request->data));
    made++;
  }
  uv_barrier_wait(&barrier);
}

/* Runs `count` jobs at once. A thread that has no value yet gets `mark`. */
static void run_burst(uv_loop_t *loop, unsigned count, char *mark) {
  uv_work_t jobs[BURST];
  EXPECT_OK(uv_barrier_init(&barrier, count));
  for (unsigned i = 0; i < count; i++) {
    jobs[i].data = mark;
    EXPECT_OK(xuv_queue_work(loop, pool, &jobs[i], mark_thread_and_wait, NULL));
  }
  EXPECT_OK(uv_run(loop, UV_RUN_DEFAULT));
  uv_barrier_destroy(&barrier);
}

TEST(extra_workers_linger_for_the_next_burst) {
  EXPECT_OK(pthread_key_create(&key, NULL));
  EXPECT_OK(xuv_pool_create(&pool, XUV_POOL_ELASTIC));
  for (int i = 0; i < 10; i++)
    run_burst(loop, BURST, "any");
  EXPECT_LT(made, 2 * BURST);
  EXPECT_OK(xuv_pool_destroy(pool));
}

static atomic_uint first_ended;

static void destroy_slowly(void *mark) {
  if (strcmp(mark, "first") == 0)
    first_ended++;
  else
    gate_pass();
}

TEST(extra_workers_alone_retire_side_by_side_and_count_until_their_destructors_end) {
  EXPECT_OK(pthread_key_create(&key, destroy_slowly));
  EXPECT_OK(xuv_pool_create(&pool, XUV_POOL_ELASTIC));
  run_burst(loop, FIRST, "first");
  run_burst(loop, BURST, "extra");
  unsigned extras = made - FIRST;
  gate_await(extras);
  EXPECT_GE(count_threads(), FIRST + extras);

  run_burst(loop, BURST, "extra"); /* the pool can grow meanwhile */
  EXPECT_EQ(first_ended, 0);
  gate_open();
  EXPECT_OK(xuv_pool_destroy(pool));
  EXPECT_EQ(first_ended, FIRST);
  EXPECT_EQ(gate_arrivals(), made - FIRST);
}
