/* The table of each descriptor's watcher, which routes the poller's events. */
#include "watcher.h"

#include <signal.h>

#include "base/memory.h"
#include "loop/timer.h"

enum {
  RETRY_MS = 20,
  FIRST_SLOTS = 64
};

/* The kernel may watch for more than `owner` wants. That is put right when an event comes, so
 * interest that stops and starts again costs nothing. */
struct watcher_slot {
  struct watcher *owner;
  unsigned registered;
  uint32_t dropped_in; /* the batch during which the descriptor was last dropped */
};

static struct watcher_slot *slot_at(const struct loop *loop, int fd) {
  return (unsigned)fd < loop->io.slot_count ? &loop->io.slots[fd] : NULL;
}

static struct watcher_slot *slot_owned_by(const struct loop *loop, const struct watcher *watcher) {
  struct watcher_slot *slot = slot_at(loop, watcher->fd);
  return slot && slot->owner == watcher ? slot : NULL;
}

static bool make_room(struct io *io, unsigned fd) {
  unsigned count = LARGER(fd + fd / 2, FIRST_SLOTS);
  struct watcher_slot *slots = memory_resize(io->slots, count, sizeof *slots);
  if (!slots)
    return false;
  memset(slots + io->slot_count, 0, (count - io->slot_count) * sizeof *slots);
  io->slots = slots;
  io->slot_count = count;
  return true;
}

static void release(struct loop *loop, struct watcher_slot *slot, int fd) {
  if (slot->registered)
    (void)poller_watch(&loop->poller, fd, slot->registered, 0); /* it may be closed already */
  *slot = (struct watcher_slot){.dropped_in = loop->io.batch};
}

static int register_interest(struct loop *loop, struct watcher *watcher) {
  if (watcher->fd < 0)
    return UV_EBADF;
  if (!slot_at(loop, watcher->fd) && !make_room(&loop->io, (unsigned)watcher->fd))
    return UV_ENOMEM;
  struct watcher_slot *slot = slot_at(loop, watcher->fd);
  if (slot->owner && slot->owner != watcher && slot->owner->wanted)
    return UV_EEXIST;
  int error = poller_watch(&loop->poller, watcher->fd, slot->registered, watcher->wanted);
  if (error) {
    release(loop, slot, watcher->fd);
    return error;
  }
  slot->owner = watcher;
  slot->registered = watcher->wanted;
  return 0;
}

/* What a refusal says about the descriptor, if it is not just a shortage. */
static unsigned events_implied(const struct watcher *watcher) {
  if (watcher->refusal == UV_EPERM)
    return watcher->wanted & (IO_READ | IO_WRITE);
  return watcher->refusal == UV_EBADF ? IO_ERROR : 0;
}

static void retry_all(uv_timer_t *timer);

static void retry_later(struct loop *loop, struct watcher *watcher, int refusal, uint64_t delay) {
  uv_timer_t *timer = &loop->io.retry_timer;
  watcher->refusal = refusal;
  list_append(&loop->io.retries, &watcher->retry);
  if (events_implied(watcher))
    delay = 0;
  if (!handle_is_active(timer) || uv_timer_get_due_in(timer) > delay)
    uv_timer_start(timer, retry_all, delay, 0);
}

static int register_or_retry(struct loop *loop, struct watcher *watcher) {
  int refusal = register_interest(loop, watcher);
  if (refusal && refusal != watcher->refusal && refusal != UV_EPERM)
    loop_report_trouble(loop, NULL, "cannot watch a descriptor", refusal);
  watcher->refusal = refusal;
  if (refusal)
    retry_later(loop, watcher, refusal, RETRY_MS);
  return refusal;
}

static void retry_all(uv_timer_t *timer) {
  struct loop *loop = handle_loop(timer);
  struct list batch;
  list_move(&loop->io.retries, &batch);
  for (struct list *node; (node = list_take(&batch));) {
    struct watcher *watcher = CONTAINER_OF(node, struct watcher, retry);
    if (register_or_retry(loop, watcher) && events_implied(watcher))
      watcher->on_ready(loop, watcher, events_implied(watcher));
  }
}

void watcher_init(struct watcher *watcher, int fd, watcher_cb on_ready) {
  list_init(&watcher->retry);
  watcher->on_ready = on_ready;
  watcher->wanted = 0;
  watcher->refusal = 0;
  watcher->fd = fd;
}

int watcher_renew(struct loop *loop, struct watcher *watcher, unsigned events) {
  watcher->wanted = events;
  list_remove(&watcher->retry);
  return register_or_retry(loop, watcher);
}

int watcher_set(struct loop *loop, struct watcher *watcher, unsigned events) {
  const struct watcher_slot *slot = slot_owned_by(loop, watcher);
  if (events & ~(slot ? slot->registered : 0))
    return watcher_renew(loop, watcher, events);
  watcher->wanted = events;
  list_remove(&watcher->retry);
  return 0;
}

void watcher_forget_events(struct loop *loop, struct watcher *watcher) {
  struct watcher_slot *slot = slot_owned_by(loop, watcher);
  if (slot)
    slot->dropped_in = loop->io.batch;
}

void watcher_drop(struct loop *loop, struct watcher *watcher) {
  struct watcher_slot *slot = slot_owned_by(loop, watcher);
  if (slot)
    release(loop, slot, watcher->fd);
  watcher->wanted = 0;
  list_remove(&watcher->retry);
}

void watcher_pause(struct loop *loop, struct watcher *watcher, uint64_t ms) {
  unsigned wanted = watcher->wanted;
  watcher_drop(loop, watcher);
  watcher->wanted = wanted;
  retry_later(loop, watcher, 0, ms);
}

bool watcher_exists(const struct loop *loop, int fd) {
  const struct watcher_slot *slot = slot_at(loop, fd);
  return slot && slot->owner && slot->owner->wanted;
}

/* Makes the kernel's interest in `fd` exactly its owner's. */
static void sync_interest(struct loop *loop, int fd) {
  struct watcher_slot *slot = slot_at(loop, fd);
  if (!slot->owner || slot->registered == slot->owner->wanted)
    return;
  if (slot->owner->wanted)
    (void)register_or_retry(loop, slot->owner);
  else
    release(loop, slot, fd);
}

unsigned io_deliver(struct loop *loop, const struct poller_event *events, unsigned count) {
  uint32_t batch = ++loop->io.batch;
  loop->io.batch_size = count;
  unsigned delivered = 0;
  bool unowned = false;
  for (const struct poller_event *event = events; event < events + count; event++) {
    struct watcher_slot *slot = slot_at(loop, event->fd);
    if (!slot)
      continue;
    if (event->events & IO_SPENT)
      slot->registered = 0;

    /* Dropped in this batch, or in one nested inside it. */
    bool stale = slot->dropped_in - batch <= loop->io.batch - batch;
    struct watcher *owner = slot->owner;
    unowned |= !stale && !owner;
    unsigned ready = owner ? event->events & (owner->wanted | IO_ERROR | IO_HANGUP) : 0;
    if (!stale && ready && owner->wanted) {
      delivered++;
      owner->on_ready(loop, owner, ready);
    }
    sync_interest(loop, event->fd);
  }

  /* A descriptor was closed while watched, and a duplicate keeps it in the poller, where nothing
   * can name it any more. It would report for ever. */
  if (UNLIKELY(unowned))
    (void)io_reopen(loop);
  return delivered;
}

int io_reopen(struct loop *loop) {
  int error = poller_reopen(&loop->poller);
  if (error)
    return error;
  for (unsigned fd = 0; fd < loop->io.slot_count; fd++) {
    loop->io.slots[fd].registered = 0;
    sync_interest(loop, (int)fd);
  }
  return 0;
}

void io_open(struct loop *loop) {
  list_init(&loop->io.retries);
  timer_init_internal(loop->public, &loop->io.retry_timer);
}

void io_close(struct loop *loop) {
  memory_free(loop->io.slots);
}

int io_block_signal(struct loop *loop, int signum) {
  if (signum != SIGPROF)
    return UV_EINVAL;
  loop->poller.blocked_signal = signum;
  return 0;
}
