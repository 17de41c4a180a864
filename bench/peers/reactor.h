/* The least that the peers' workloads need of an event loop. libev and libevent have timers too. */
#ifndef REACTOR_H
#define REACTOR_H

#include "bench.h"

void reactor_open(void);
void reactor_watch(int fd, void (*on_readable)(int fd));
void reactor_run_once(bool block);

void reactor_make_timers(unsigned count, void (*on_timer)(void));
void reactor_restart_timer(unsigned index, unsigned ms);
void reactor_update_time(void);

void timer_restart(unsigned count);
void timer_turns(unsigned count);
void timer_shuffle(unsigned count);
void timer_fire(unsigned count);

#endif
