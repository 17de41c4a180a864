/* Clocks and sleeping. */
#include "win.h"

#include "base/base.h"
#include "seam/os.h"
#include "seam/suspend.h"

uint64_t uv_hrtime(void) {
  /* Neither can fail, and both only read memory that the kernel shares. */
  LARGE_INTEGER frequency, counter;
  QueryPerformanceFrequency(&frequency);
  QueryPerformanceCounter(&counter);
  uint64_t rate = (uint64_t)frequency.QuadPart;
  uint64_t ticks = (uint64_t)counter.QuadPart;
  return ticks / rate * NS_PER_SECOND + ticks % rate * NS_PER_SECOND / rate;
}

/* The performance counter goes on while the machine is suspended. */
int suspend_uncounted(uint64_t *ns) {
  *ns = 0;
  return 0;
}

bool suspend_alarm(struct loop *loop, uint64_t timeout, void (*ring)(struct loop *loop)) {
  (void)loop, (void)timeout, (void)ring;
  return false;
}

static uint64_t wall_clock(void) {
  FILETIME now;
  GetSystemTimePreciseAsFileTime(&now);
  return (ticks_of(now) - TICKS_BEFORE_1970) * NS_PER_TICK;
}

int uv_clock_gettime(uv_clock_id clock_id, uv_timespec64_t *ts) {
  if (ts == NULL)
    return UV_EFAULT;
  if (clock_id != UV_CLOCK_MONOTONIC && clock_id != UV_CLOCK_REALTIME)
    return UV_EINVAL;

  uint64_t now = clock_id == UV_CLOCK_REALTIME ? wall_clock() : uv_hrtime();
  ts->tv_sec = (int64_t)(now / NS_PER_SECOND);
  ts->tv_nsec = (int32_t)(now % NS_PER_SECOND);
  return 0;
}

void uv_sleep(unsigned int msec) {
  /* Sleep may end up to a tick early, and takes the largest count for ever. */
  uint64_t now = uv_hrtime();
  uint64_t end = now + msec * NS_PER_MS;
  do {
    Sleep((DWORD)SMALLER((end - now + NS_PER_MS - 1) / NS_PER_MS, INFINITE - 1));
    now = uv_hrtime();
  } while (now < end);
}

void os_yield(void) {
  SwitchToThread();
}
