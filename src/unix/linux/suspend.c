/* CLOCK_BOOTTIME goes on while the machine is suspended, and CLOCK_MONOTONIC does not. */
#include "seam/suspend.h"

#include <sys/timerfd.h>
#include <time.h>

#include "base/memory.h"
#include "unix.h"
#include "watcher.h"

struct alarm {
  struct loop_part part;
  struct watcher watcher;
  struct itimerspec setting; /* kept for a fork */
  void (*ring)(struct loop *loop);
};

static uint64_t boot_time(void) {
  struct timespec now = {0};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return timespec_to_ns(now);
}

/* The thread may be preempted between the two clocks. A time namespace can put either ahead, so
 * the result is from an origin that keeps it positive. */
int suspend_uncounted(uint64_t *ns) {
  uint64_t least = UINT64_MAX;
  for (int tries = 0; tries < 8 && least > SUSPEND_PRECISION; tries++) {
    uint64_t before = uv_hrtime();
    uint64_t boot = boot_time();
    uint64_t after = uv_hrtime();
    if (after - before < least) {
      least = after - before;
      *ns = UINT64_MAX / 2 + boot - after;
    }
  }
  return 0;
}

static void on_ready(struct loop *loop, struct watcher *watcher, unsigned events) {
  (void)events;
  watcher_stop(loop, watcher, IO_READ);
  CONTAINER_OF(watcher, struct alarm, watcher)->ring(loop);
}

/* Setting a timerfd also clears its readiness. */
static int set_timer(struct loop *loop, struct alarm *alarm) {
  if (alarm->watcher.fd < 0)
    alarm->watcher.fd = timerfd_create(CLOCK_BOOTTIME, TFD_CLOEXEC | TFD_NONBLOCK);
  if (alarm->watcher.fd < 0 ||
      timerfd_settime(alarm->watcher.fd, TFD_TIMER_ABSTIME, &alarm->setting, NULL) < 0)
    return -errno;
  watcher_start(loop, &alarm->watcher, IO_READ);
  return 0;
}

static void close_part(struct loop *loop, struct loop_part *part) {
  watcher_close(loop, &((struct alarm *)part)->watcher);
  memory_free(part);
}

/* The parent shares the timerfd. */
static int fork_part(struct loop *loop, struct loop_part *part) {
  struct alarm *alarm = (struct alarm *)part;
  bool was_set = alarm->watcher.wanted;
  watcher_close(loop, &alarm->watcher);
  return was_set ? set_timer(loop, alarm) : 0;
}

bool suspend_alarm(struct loop *loop, uint64_t timeout, void (*ring)(struct loop *loop)) {
  struct alarm *alarm = (struct alarm *)loop->parts[PART_SUSPEND_ALARM];
  if (!alarm) {
    alarm = memory_allocate_zeroed(1, sizeof *alarm);
    if (!alarm)
      return false;
    alarm->part = (struct loop_part){close_part, fork_part};
    watcher_init(&alarm->watcher, -1, on_ready);
    loop->parts[PART_SUSPEND_ALARM] = &alarm->part;
  }
  alarm->setting.it_value = timespec_from_ns(saturating_add(boot_time(), timeout));
  alarm->ring = ring;
  return set_timer(loop, alarm) == 0;
}
