/* The reactor on libev. */
#include "reactor.h"

#include <ev.h>

static struct ev_loop *loop;
static ev_timer *timers;
static void (*timer_callback)(void);

struct watch {
  ev_io io;
  void (*on_readable)(int fd);
};

void reactor_open(void) {
  loop = ev_loop_new(EVBACKEND_EPOLL);
  REQUIRE(loop);
}

static void on_io(struct ev_loop *unused, ev_io *io, int events) {
  (void)unused;
  (void)events;
  ((struct watch *)io)->on_readable(io->fd);
}

void reactor_watch(int fd, void (*on_readable)(int fd)) {
  struct watch *watch = bench_allocate(1, sizeof *watch);
  watch->on_readable = on_readable;
  ev_io_init(&watch->io, on_io, fd, EV_READ);
  ev_io_start(loop, &watch->io);
}

void reactor_run_once(bool block) {
  ev_run(loop, block ? EVRUN_ONCE : EVRUN_NOWAIT);
}

static void on_expiry(struct ev_loop *unused, ev_timer *timer, int events) {
  (void)unused;
  (void)timer;
  (void)events;
  timer_callback();
}

void reactor_make_timers(unsigned count, void (*on_timer)(void)) {
  timer_callback = on_timer;
  timers = bench_allocate(count, sizeof *timers);
  for (unsigned i = 0; i < count; i++)
    ev_timer_init(&timers[i], on_expiry, 0, 0);
}

/* ev_timer_again() is libev's fast way to move a running timer. */
void reactor_restart_timer(unsigned index, unsigned ms) {
  ev_timer *timer = &timers[index];
  if (ev_is_active(timer)) {
    timer->repeat = ms / 1e3;
    ev_timer_again(loop, timer);
  } else {
    ev_timer_set(timer, ms / 1e3, 0);
    ev_timer_start(loop, timer);
  }
}

void reactor_update_time(void) {
  ev_now_update(loop);
}
