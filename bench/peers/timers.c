/* The timer workloads of uv/, for libev and libevent. */
#include "reactor.h"

static unsigned fired;

static void on_timer(void) {
  fired++;
}

static void restart_timers(unsigned count, bool in_turn, unsigned spread) {
  reactor_make_timers(count, on_timer);
  for (unsigned i = 0; i < count; i++)
    reactor_restart_timer(i, 30000 + bench_random(30000));
  bench_start();
  for (unsigned n = 0, index = 0; bench_count(1024); n++) {
    if (n % 1024 == 0)
      reactor_update_time();
    index = in_turn ? (index + 1 < count ? index + 1 : 0) : bench_random(count);
    reactor_restart_timer(index, 60000 - bench_random(spread));
  }
  bench_finish();
}

void timer_restart(unsigned count) {
  restart_timers(count, false, 0);
}

void timer_turns(unsigned count) {
  restart_timers(count, true, 0);
}

void timer_shuffle(unsigned count) {
  restart_timers(count, false, 30000);
}

void timer_fire(unsigned count) {
  reactor_make_timers(count, on_timer);
  reactor_update_time();
  bench_start();
  for (unsigned i = 0; i < count; i++)
    reactor_restart_timer(i, bench_random(100));
  while (fired < count)
    reactor_run_once(true);
  bench_finish_with(count);
}
