/* Stands in for the C library's clock, so that any library's timers follow the program. */
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "model.h"

/* Pool threads keep real time, which their timed waits need. */
static _Thread_local bool is_frozen;
static uint64_t now_ms = 1000;

void clock_freeze(bool frozen) {
  is_frozen = frozen;
}

void clock_advance(unsigned ms) {
  now_ms += ms;
}

uint64_t clock_now(void) {
  return now_ms;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time) {
  if (is_frozen && (clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_COARSE)) {
    *time = (struct timespec){.tv_sec = (time_t)(now_ms / 1000),
                              .tv_nsec = (long)(now_ms % 1000) * 1000000};
    return 0;
  }
  long raw[2] = {0}; /* the kernel's own layout, whatever the size of time_t */
  int result = (int)syscall(SYS_clock_gettime, clock, raw);
  *time = (struct timespec){.tv_sec = raw[0], .tv_nsec = raw[1]};
  return result;
}
