/* The reactor on libevent. */
#include "reactor.h"

#include <event2/event.h>
#include <event2/event_struct.h>

static struct event_base *base;
static struct event *timers;
static void (*timer_callback)(void);

struct watch {
  struct event event;
  void (*on_readable)(int fd);
};

void reactor_open(void) {
  base = event_base_new();
  REQUIRE(base);
}

static void on_io(evutil_socket_t fd, short events, void *watch) {
  (void)events;
  ((struct watch *)watch)->on_readable(fd);
}

void reactor_watch(int fd, void (*on_readable)(int fd)) {
  struct watch *watch = bench_allocate(1, sizeof *watch);
  watch->on_readable = on_readable;
  event_assign(&watch->event, base, fd, EV_READ | EV_PERSIST, on_io, watch);
  event_add(&watch->event, NULL);
}

void reactor_run_once(bool block) {
  event_base_loop(base, block ? EVLOOP_ONCE : EVLOOP_NONBLOCK);
}

static void on_expiry(evutil_socket_t fd, short events, void *unused) {
  (void)fd;
  (void)events;
  (void)unused;
  timer_callback();
}

void reactor_make_timers(unsigned count, void (*on_timer)(void)) {
  timer_callback = on_timer;
  timers = bench_allocate(count, sizeof *timers);
  for (unsigned i = 0; i < count; i++)
    evtimer_assign(&timers[i], base, on_expiry, NULL);
}

void reactor_restart_timer(unsigned index, unsigned ms) {
  struct timeval timeout = {ms / 1000, (suseconds_t)(ms % 1000) * 1000};
  evtimer_add(&timers[index], &timeout);
}

void reactor_update_time(void) {
  event_base_update_cache_time(base);
}
