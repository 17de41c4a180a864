/* The poll phase: how the loop waits, and for how long. */
#include "loop/phases.h"

enum {
  MAIL_BATCH = 256,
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

/* A short job ends sooner than the loop could sleep and wake. Each miss doubles the number of
 * waits that do not spin, so it costs little with long jobs or on a busy machine. */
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

/* Delivers the mail there is now, but not what that causes, and gives the number of events. What
 * does not fit the batch stays first in the queue, so timers and I/O get their turn in a flood.
 *
 * Async handles act as if they shared one descriptor with any jobs, as libuv's do: they count as
 * one event, and wait for the next poll unless the mail `was_there` when this one looked. */
static unsigned deliver_mail(struct loop *loop, bool was_there) {
  unsigned delivered = 0;
  size_t left = mailbox_collect(&loop->mailbox);
  for (; left > 0 && delivered < MAIL_BATCH; left--) {
    struct mail *mail = mailbox_take(&loop->mailbox);
    if (!mail)
      break; /* a callback has withdrawn the rest, or run the loop */
    delivered += mail->deliver != async_deliver;
    mail->deliver(loop, mail);
  }
  if (!was_there) {
    asyncs_put_off(loop);
    return delivered;
  }
  asyncs_run(loop, delivered < MAIL_BATCH);
  return LARGER(delivered, 1);
}

/* Waits once, and returns whether there was anything to do. */
static bool poll_once(struct loop *loop, uint64_t deadline, struct poller_event *events) {
  if (loop->on_caught_up && !mailbox_has_mail(&loop->mailbox))
    loop->on_caught_up(loop);
  uint64_t timeout = mailbox_has_mail(&loop->mailbox) ? 0 : time_until(loop, deadline);
  bool skip_time = loop->clock == XUV_CLOCK_VIRTUAL && deadline != NEVER && loop->jobs == 0;
  bool spin = timeout > 0 && wants_to_spin(loop);

  /* These three must know first that nothing is ready. */
  bool peek = timeout == 0 || skip_time || spin || loop->wants_idle_time;
  unsigned count = peek ? poller_wait(&loop->poller, 0, events) : 0;
  bool were_waiting = peek && (count > 0 || mailbox_has_mail(&loop->mailbox));
  if (timeout > 0 && !were_waiting) {
    if (skip_time)
      loop->now = deadline;
    else
      count = wait_idly(loop, timeout, spin, events);
  }

  clock_update(loop);
  phase_note(loop, PHASE_POLL);
  if (UNLIKELY(loop->chaos))
    loop->chaos->shuffle(loop, events, count);
  bool mail_was_there = count == 0 || mailbox_has_mail(&loop->mailbox);
  unsigned delivered = count > 0 ? io_deliver(loop, events, count) : 0;
  if (mailbox_has_mail(&loop->mailbox))
    delivered += deliver_mail(loop, mail_was_there);
  loop->polls_caught_up += count < POLLER_BATCH && delivered < MAIL_BATCH;
  loop->metrics.events += delivered;
  if (were_waiting && loop->wants_idle_time)
    loop->metrics.events_waiting += delivered;
  return delivered > 0;
}

static void poll_world(struct loop *loop, uint64_t deadline) {
  loop->simulator->wait(loop, deadline);
  clock_update(loop);
  phase_note(loop, PHASE_POLL);
  unsigned delivered = loop->simulator->deliver(loop);
  unsigned mailed = mailbox_has_mail(&loop->mailbox) ? deliver_mail(loop, true) : 0;
  loop->polls_caught_up += mailed < MAIL_BATCH;
  loop->metrics.events += delivered + mailed;
}

void poll_for_io(struct loop *loop, bool may_block) {
  struct poller_event events[POLLER_BATCH];
  uint64_t deadline = may_block ? timers_next(loop) : 0;
  if (UNLIKELY(loop->simulator)) {
    poll_world(loop, deadline);
    return;
  }
  if (may_block && deadline != NEVER)
    clock_refresh(loop);

  /* A wake-up with no event does not end the phase. */
  while (!poll_once(loop, deadline, events) && loop->now < deadline) {
    deadline = SMALLER(deadline, timers_next(loop));
    phase_note(loop, PHASE_WAIT);
  }
}

int uv_metrics_info(uv_loop_t *public, uv_metrics_t *metrics) {
  const struct loop *loop = loop_of(public);
  *metrics = (uv_metrics_t){.loop_count = loop->metrics.iterations,
                            .events = loop->metrics.events,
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
