/* Mutexes, read-write locks, semaphores, conditions, barriers and once. */
#include <stdatomic.h>

#include "gate.h"

enum {
  CROWD = 4,
  ROUNDS = 200,
  PAUSE_MS = 20 /* for a thread that should be waiting to show that it is not */
};

static uv_mutex_t mutex;
static uv_rwlock_t rwlock;
static uv_sem_t semaphore;
static uv_cond_t condition;
static uv_barrier_t barrier;
static uv_thread_t threads[CROWD];
static int guarded;
static atomic_int passed;

static void start_threads(int count, uv_thread_cb body) {
  for (int i = 0; i < count; i++)
    EXPECT_OK(uv_thread_create(&threads[i], body, NULL));
}

static void join_threads(int count) {
  for (int i = 0; i < count; i++)
    EXPECT_OK(uv_thread_join(&threads[i]));
}

static void run_threads(int count, uv_thread_cb body) {
  start_threads(count, body);
  join_threads(count);
}

#define THREAD(name) static void name(void *unused TEST_UNUSED)

/* Mutexes */

THREAD(count_under_mutex) {
  for (int i = 0; i < 50 * ROUNDS; i++) {
    uv_mutex_lock(&mutex);
    guarded++;
    uv_mutex_unlock(&mutex);
  }
}

TEST_BARE(a_mutex_admits_one_thread_at_a_time) {
  EXPECT_OK(uv_mutex_init(&mutex));
  run_threads(CROWD, count_under_mutex);
  EXPECT_EQ(guarded, CROWD * 50 * ROUNDS);
  uv_mutex_destroy(&mutex);
}

THREAD(try_mutex) {
  int status = uv_mutex_trylock(&mutex);
  note("%s", status_name(status));
  if (status == 0)
    uv_mutex_unlock(&mutex);
}

TEST_BARE(trying_a_held_mutex_says_that_it_is_busy) {
  EXPECT_OK(uv_mutex_init(&mutex));
  EXPECT_OK(uv_mutex_trylock(&mutex));
  run_threads(1, try_mutex);
  uv_mutex_unlock(&mutex);
  run_threads(1, try_mutex);
  EXPECT_NOTES("EBUSY ok");
  uv_mutex_destroy(&mutex);
}

TEST_BARE(a_recursive_mutex_is_free_after_as_many_unlocks_as_locks) {
  EXPECT_OK(uv_mutex_init_recursive(&mutex));
  uv_mutex_lock(&mutex);
  uv_mutex_lock(&mutex);
  EXPECT_OK(uv_mutex_trylock(&mutex));
  for (int i = 0; i < 3; i++) {
    uv_mutex_unlock(&mutex);
    run_threads(1, try_mutex);
  }
  EXPECT_NOTES("EBUSY EBUSY ok");
  uv_mutex_destroy(&mutex);
}

/* Read-write locks */

THREAD(try_rwlock) {
  int status = uv_rwlock_tryrdlock(&rwlock);
  note("read:%s", status_name(status));
  if (status == 0)
    uv_rwlock_rdunlock(&rwlock);
  status = uv_rwlock_trywrlock(&rwlock);
  note("write:%s", status_name(status));
  if (status == 0)
    uv_rwlock_wrunlock(&rwlock);
}

TEST_BARE(readers_share_a_lock_and_a_writer_has_it_alone) {
  EXPECT_OK(uv_rwlock_init(&rwlock));
  uv_rwlock_rdlock(&rwlock);
  run_threads(1, try_rwlock);
  EXPECT_NOTES("read:ok write:EBUSY");
  uv_rwlock_rdunlock(&rwlock);
  uv_rwlock_wrlock(&rwlock);
  run_threads(1, try_rwlock);
  EXPECT_NOTES("read:EBUSY write:EBUSY");
  uv_rwlock_wrunlock(&rwlock);
  run_threads(1, try_rwlock);
  EXPECT_NOTES("read:ok write:ok");
  uv_rwlock_destroy(&rwlock);
}

THREAD(read_guarded) {
  uv_rwlock_rdlock(&rwlock);
  EXPECT_EQ(guarded, 1);
  gate_pass();
  uv_rwlock_rdunlock(&rwlock);
}

TEST_BARE(readers_wait_for_a_writer_and_then_enter_together) {
  EXPECT_OK(uv_rwlock_init(&rwlock));
  uv_rwlock_wrlock(&rwlock);
  start_threads(CROWD, read_guarded);
  uv_sleep(PAUSE_MS);
  guarded = 1;
  uv_rwlock_wrunlock(&rwlock);
  gate_await(CROWD);
  gate_open();
  join_threads(CROWD);
  uv_rwlock_destroy(&rwlock);
}

/* Semaphores */

TEST_BARE(a_semaphore_counts) {
  EXPECT_OK(uv_sem_init(&semaphore, 2));
  uv_sem_wait(&semaphore);
  EXPECT_OK(uv_sem_trywait(&semaphore));
  EXPECT_ERROR(uv_sem_trywait(&semaphore), UV_EAGAIN);
  uv_sem_post(&semaphore);
  EXPECT_OK(uv_sem_trywait(&semaphore));
  uv_sem_destroy(&semaphore);
}

THREAD(pass_semaphore) {
  uv_sem_wait(&semaphore);
  passed++;
}

TEST_BARE(each_post_lets_one_waiter_through) {
  EXPECT_OK(uv_sem_init(&semaphore, 0));
  start_threads(CROWD, pass_semaphore);
  for (int posts = 0; posts < CROWD; posts++) {
    SLEEP_UNTIL(passed >= posts);
    uv_sleep(PAUSE_MS / CROWD);
    EXPECT_EQ(passed, posts);
    uv_sem_post(&semaphore);
  }
  join_threads(CROWD);
  uv_sem_destroy(&semaphore);
}

/* Conditions */

static void open_condition(void) {
  EXPECT_OK(uv_mutex_init(&mutex));
  EXPECT_OK(uv_cond_init(&condition));
}

static void close_condition(void) {
  uv_cond_destroy(&condition);
  uv_mutex_destroy(&mutex);
}

/* A waiter counts itself while it has the mutex, so whoever takes that next finds it waiting. */
static void wake_waiters(int count, uv_thread_cb waiter, void (*wake)(uv_cond_t *condition)) {
  open_condition();
  start_threads(count, waiter);
  SLEEP_UNTIL(passed == count);
  uv_mutex_lock(&mutex);
  guarded = 1;
  wake(&condition);
  uv_mutex_unlock(&mutex);
  join_threads(count);
  EXPECT_EQ(guarded, 1 + count);
  close_condition();
}

THREAD(wait_for_ever) {
  uv_mutex_lock(&mutex);
  passed++;
  while (!guarded)
    uv_cond_wait(&condition, &mutex);
  guarded++;
  uv_mutex_unlock(&mutex);
}

static uint64_t wait_timeout;

THREAD(wait_with_timeout) {
  uv_mutex_lock(&mutex);
  passed++;
  while (!guarded)
    EXPECT_OK(uv_cond_timedwait(&condition, &mutex, wait_timeout));
  guarded++;
  uv_mutex_unlock(&mutex);
}

TEST_BARE(a_signal_wakes_a_waiter) {
  wake_waiters(1, wait_for_ever, uv_cond_signal);
}

TEST_BARE(a_broadcast_wakes_every_waiter) {
  wake_waiters(CROWD, wait_for_ever, uv_cond_broadcast);
}

TEST_BARE(a_timed_wait_that_is_woken_succeeds) {
  wait_timeout = UINT64_C(3600000000000);
  wake_waiters(1, wait_with_timeout, uv_cond_signal);
}

TEST_BARE(the_longest_timeout_does_not_wrap_round) {
  DIFFERS("cond-longest-timeout");
  wait_timeout = UINT64_MAX;
  wake_waiters(1, wait_with_timeout, uv_cond_signal);
}

TEST_BARE(a_timeout_counts_from_the_call_and_leaves_the_mutex_held) {
  static const uint64_t timeouts[] = {0, 1, 1500000, 20000000};
  open_condition();
  uv_cond_signal(&condition); /* with no waiter, it is not remembered */
  uv_mutex_lock(&mutex);
  for (size_t i = 0; i < COUNT_OF(timeouts); i++) {
    uint64_t began = uv_hrtime();
    int status;
    while ((status = uv_cond_timedwait(&condition, &mutex, timeouts[i])) == 0)
      continue;
    EXPECT_ERROR(status, UV_ETIMEDOUT);
    EXPECT_GE(uv_hrtime() - began, timeouts[i]);
  }
  run_threads(1, try_mutex);
  EXPECT_NOTES("EBUSY");
  uv_mutex_unlock(&mutex);
  close_condition();
}

/* Barriers */

THREAD(meet_in_rounds) {
  static atomic_int arrivals;
  for (int round = 1; round <= ROUNDS; round++) {
    arrivals++;
    passed += uv_barrier_wait(&barrier) > 0;
    EXPECT_GE(arrivals, round * CROWD);
  }
}

TEST_BARE(a_barrier_holds_all_until_the_last_and_picks_one_in_each_round) {
  EXPECT_OK(uv_barrier_init(&barrier, CROWD));
  run_threads(CROWD, meet_in_rounds);
  EXPECT_EQ(passed, ROUNDS);
  uv_barrier_destroy(&barrier);
}

THREAD(meet_and_clean_up) {
  if (uv_barrier_wait(&barrier) > 0) {
    uv_barrier_destroy(&barrier);
    passed++;
  }
}

TEST_BARE(the_thread_that_is_picked_may_destroy_the_barrier) {
  for (int round = 1; round <= 20; round++) {
    EXPECT_OK(uv_barrier_init(&barrier, CROWD));
    run_threads(CROWD, meet_and_clean_up);
    EXPECT_EQ(passed, round);
  }
}

TEST_BARE(a_barrier_for_one_never_waits_and_one_for_none_is_refused) {
  EXPECT_ERROR(uv_barrier_init(&barrier, 0), UV_EINVAL);
  EXPECT_OK(uv_barrier_init(&barrier, 1));
  EXPECT_GT(uv_barrier_wait(&barrier), 0);
  EXPECT_GT(uv_barrier_wait(&barrier), 0);
  uv_barrier_destroy(&barrier);
}

/* Once */

static void initialise_slowly(void) {
  uv_sleep(PAUSE_MS);
  guarded++;
}

THREAD(need_initialising) {
  static uv_once_t once = UV_ONCE_INIT;
  uv_once(&once, initialise_slowly);
  EXPECT_EQ(guarded, 1);
}

TEST_BARE(once_runs_for_one_caller_while_the_others_wait) {
  run_threads(CROWD, need_initialising);
  need_initialising(NULL);
}
