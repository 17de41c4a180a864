/* Watching descriptors. Level-triggered; an event for a descriptor that was dropped earlier in the
 * same batch is never delivered, though a handler must still expect EAGAIN. */
#ifndef XUV_UNIX_WATCHER_H
#define XUV_UNIX_WATCHER_H

#include "loop/loop.h"
#include "poller/backend.h"
#include "unix.h"

/* `events` holds the wanted events that occurred, and IO_ERROR and IO_HANGUP. The handler may
 * drop and free its watcher. */
typedef void (*watcher_cb)(struct loop *loop, struct watcher *watcher, unsigned events);

/* `fd` may be -1, and be set before the watcher is first started. */
void watcher_init(struct watcher *watcher, int fd, watcher_cb on_ready);

/* Replaces the events wanted. Nothing is lost if the kernel refuses: a file that cannot be polled
 * counts as always ready, a bad descriptor gives IO_ERROR, and a shortage is retried. So the
 * result, which is that refusal, can be ignored. Wanting less costs no system call. */
int watcher_set(struct loop *loop, struct watcher *watcher, unsigned events);

/* The same for `events` other than 0, but the kernel is told even if it seems to know. */
int watcher_renew(struct loop *loop, struct watcher *watcher, unsigned events);

/* Discards what the poll in progress has found for the watcher. The next finds what still holds. */
void watcher_forget_events(struct loop *loop, struct watcher *watcher);

/* Tells the kernel at once that nothing is wanted. Required before the descriptor is closed or
 * the watcher freed. */
void watcher_drop(struct loop *loop, struct watcher *watcher);

/* Reports nothing for at most `ms`, for a handler that cannot act until a shortage ends. */
void watcher_pause(struct loop *loop, struct watcher *watcher, uint64_t ms);

/* Whether some watcher of this loop wants events from `fd`. */
bool watcher_exists(const struct loop *loop, int fd);

static inline void watcher_start(struct loop *loop, struct watcher *watcher, unsigned events) {
  (void)watcher_set(loop, watcher, watcher->wanted | events);
}

static inline void watcher_stop(struct loop *loop, struct watcher *watcher, unsigned events) {
  (void)watcher_set(loop, watcher, watcher->wanted & ~events);
}

/* Drops the watcher and closes its descriptor, if it has one. That leaves `fd` -1. */
static inline void watcher_close(struct loop *loop, struct watcher *watcher) {
  watcher_drop(loop, watcher);
  if (watcher->fd >= 0)
    descriptor_close(watcher->fd);
  watcher->fd = -1;
}

#endif
