/* Timers. */
#include "workloads.h"

static uv_timer_t *timers;

static void on_timer(uv_timer_t *timer) {
  (void)timer;
}

static void make_timers(unsigned count) {
  timers = bench_allocate(count, sizeof *timers);
  for (unsigned i = 0; i < count; i++)
    uv_timer_init(LOOP, &timers[i]);
  uv_update_time(LOOP);
}

static void restart_timers(unsigned count, bool in_turn, unsigned spread) {
  make_timers(count);
  for (unsigned i = 0; i < count; i++)
    uv_timer_start(&timers[i], on_timer, 30000 + bench_random(30000), 0);
  bench_start();
  for (unsigned n = 0, index = 0; bench_count(1024); n++) {
    if (n % 1024 == 0)
      uv_update_time(LOOP);
    index = in_turn ? (index + 1 < count ? index + 1 : 0) : bench_random(count);
    uv_timer_start(&timers[index], on_timer, 60000 - bench_random(spread), 0);
  }
  bench_finish();
}

/* As idle timeouts are restarted: always with the same length. */
void bench_timer_restart(unsigned size) {
  restart_timers(size, false, 0);
}

void bench_timer_turns(unsigned size) {
  restart_timers(size, true, 0);
}

void bench_timer_shuffle(unsigned size) {
  restart_timers(size, false, 30000);
}

void bench_timer_fire(unsigned size) {
  make_timers(size);
  bench_start();
  for (unsigned i = 0; i < size; i++)
    uv_timer_start(&timers[i], on_timer, bench_random(100), 0);
  uv_run(LOOP, UV_RUN_DEFAULT);
  bench_finish_with(size);
}

/* The median lateness of a timer of `size` µs, which on libuv has to be a millisecond long. */
void bench_timer_precise(unsigned size) {
  static uint64_t lateness[100000];
  int (*start_ns)(uv_timer_t *, uv_timer_cb, uint64_t, uint64_t);
  uint64_t wanted = (uint64_t)size * 1000;
  size_t count = 0;
  find_extension("xuv_timer_start_ns", &start_ns);
  make_timers(1);
  bench_start();
  while (!bench_time_is_up() && count < sizeof lateness / sizeof *lateness) {
    uint64_t began = bench_now();
    REQUIRE((start_ns ? start_ns(timers, on_timer, wanted, 0)
                      : uv_timer_start(timers, on_timer, 1, 0)) == 0);
    uv_run(LOOP, UV_RUN_DEFAULT);
    uint64_t took = bench_now() - began;
    REQUIRE(took >= wanted || !start_ns);
    lateness[count++] = took > wanted ? took - wanted : 0;
  }
  bench_finish_percentile(lateness, count, 50);
}
