/* The poll phase: how the loop waits, and for how long. */
#include "loop/phases.h"

enum {
  SPIN_NS = 40000, /* about what it costs to fall asleep and be woken */
  SPIN_TURNS_PER_CLOCK_READ = 16,
  SPIN_LONGEST_BACKOFF = 256,
};

/* How long until `deadline`. Whole milliseconds, unless a timer asked for better: that lets timers
 * that are due close together share a wake-up. */
static uint64_t time_until(const struct loop *loop, uint64_t deadline) {
  if (deadline <= loop->now)
    return 0;
  if (deadline == NEVER || loop->clock != XUV_CLOCK_REAL)
    return POLLER_FOREVER;
  uint64_t left = deadline - loop->now;
  return loop->timers.precise > 0 ? left : ((left - 1) / NS_PER_MS + 1) * NS_PER_MS;
}

static void account_idle(struct loop *loop, bool idle) {
  uint64_t now = uv_hrtime();
  uv_mutex_lock(&loop->metrics.idle_lock);
  if (!idle)
    loop->metrics.idle_time += now - loop->metrics.idle_since;
  loop->metrics.idle_since = idle ? now : 0;
  uv_mutex_unlock(&loop->metrics.idle_lock);
}

static bool wants_to_spin(struct loop *loop) {
  if (loop->jobs == 0 || !loop->may_spin)
    return false;
  if (loop->spin.skips == 0)
    return true;
  loop->spin.skips--;
  return false;
}

/* A short job is answered sooner than the loop could sleep. Each miss doubles the number of waits
 * that go without, so long jobs and busy machines pay next to nothing. */
static bool spin_for_mail(struct loop *loop, uint64_t timeout) {
  uint64_t limit = uv_hrtime() + SMALLER(timeout, SPIN_NS);
  do {
    for (int turn = 0; turn < SPIN_TURNS_PER_CLOCK_READ; turn++) {
      if (mailbox_has_mail(&loop->mailbox)) {
        loop->spin.backoff /= 2;
        return true;
      }
      cpu_relax();
    }
  } while (uv_hrtime() < limit);
  loop->spin.skips = loop->spin.backoff;
  loop->spin.backoff = SMALLER(loop->spin.backoff * 2 + 1, SPIN_LONGEST_BACKOFF);
  return false;
}

static unsigned wait_idly(struct loop *loop, uint64_t timeout, bool spin,
                          struct poller_event *events) {
  bool accounted = loop->wants_idle_time;
  unsigned count = 0;
  if (accounted)
    account_idle(loop, true);
  if (!(spin && spin_for_mail(loop, timeout)) && mailbox_sleep(loop)) {
    count = poller_wait(&loop->poller, timeout, events);
    mailbox_awake(loop);
  }
  if (accounted)
    account_idle(loop, false);
  return count;
}

/* Async handles act as if they shared one descriptor with any jobs, as libuv's do: they count as
 * one event, and wait for the next poll unless the mail `was_there` when this one looked. */
static void deliver_mail(struct loop *loop, bool was_there) {
  uint64_t before = loop->metrics.events;
  mailbox_deliver(loop);
  if (!was_there) {
    asyncs_put_off(loop);
    return;
  }
  loop->metrics.events = LARGER(loop->metrics.events, before + 1);
  asyncs_run(loop);
}

/* Waits once, and returns whether there was anything to do. */
static bool poll_once(struct loop *loop, uint64_t deadline, struct poller_event *events) {
  uint64_t timeout = mailbox_has_mail(&loop->mailbox) ? 0 : time_until(loop, deadline);
  bool jump = loop->clock == XUV_CLOCK_VIRTUAL && deadline != NEVER && loop->jobs == 0;
  bool spin = timeout > 0 && wants_to_spin(loop);

  /* These three must know first that nothing is ready. */
  bool peek = timeout == 0 || jump || spin || loop->wants_idle_time;
  unsigned count = peek ? poller_wait(&loop->poller, 0, events) : 0;
  bool were_waiting = peek && (count > 0 || mailbox_has_mail(&loop->mailbox));
  if (timeout > 0 && !were_waiting) {
    if (jump)
      loop->now = deadline;
    else
      count = wait_idly(loop, timeout, spin, events);
  }

  clock_update(loop);
  phase_note(loop, PHASE_POLL);
  uint64_t before = loop->metrics.events;
  bool mail_was_there = count == 0 || mailbox_has_mail(&loop->mailbox);
  if (count > 0)
    io_deliver(loop, events, count);
  if (mailbox_has_mail(&loop->mailbox))
    deliver_mail(loop, mail_was_there);
  loop->metrics.events_polled = loop->metrics.events;
  if (were_waiting && loop->wants_idle_time)
    loop->metrics.events_waiting += loop->metrics.events - before;
  return loop->metrics.events != before;
}

void poll_for_io(struct loop *loop, bool may_block) {
  struct poller_event events[POLLER_BATCH];
  uint64_t deadline = may_block ? timers_next(loop) : 0;
  if (may_block && deadline != NEVER)
    clock_refresh(loop);

  /* A wake-up with nothing behind it does not end the phase. */
  while (!poll_once(loop, deadline, events) && loop->now < deadline) {
    deadline = SMALLER(deadline, timers_next(loop));
    phase_note(loop, PHASE_WAIT);
  }
}

int uv_metrics_info(uv_loop_t *public, uv_metrics_t *metrics) {
  const struct loop *loop = loop_of(public);
  *metrics = (uv_metrics_t){.loop_count = loop->metrics.iterations,
                            .events = loop->metrics.events_polled,
                            .events_waiting = loop->metrics.events_waiting};
  return 0;
}

uint64_t uv_metrics_idle_time(uv_loop_t *public) {
  struct loop *loop = loop_of(public);
  uv_mutex_lock(&loop->metrics.idle_lock);
  uint64_t idle = loop->metrics.idle_time;
  if (loop->metrics.idle_since > 0)
    idle += uv_hrtime() - loop->metrics.idle_since;
  uv_mutex_unlock(&loop->metrics.idle_lock);
  return idle;
}
