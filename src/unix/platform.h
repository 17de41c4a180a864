/* The Unix structs that common code embeds. Only src/unix/ looks inside them. */
#ifndef XUV_UNIX_PLATFORM_H
#define XUV_UNIX_PLATFORM_H

#include "base/list.h"

struct loop;

#define POLLER_BATCH 1024

struct poller {
  int fd;
  int wake_fd;        /* for back ends that need one */
  int timer_fd;       /* likewise */
  bool wake_is_lost;  /* for those that must renew their watch on it, and may be refused */
  int blocked_signal; /* to keep blocked during waits, or 0 */

  struct selector *selector; /* kqueue's helper, once it has needed one */
};

struct poller_event {
  int fd;
  unsigned events;
};

/* Interest in one descriptor: see watcher.h. */
struct watcher {
  struct list retry;
  void (*on_ready)(struct loop *loop, struct watcher *watcher, unsigned events);
  unsigned wanted;
  int refusal; /* why the watcher is in `retries` */
  int fd;
};

struct io {
  struct watcher_slot *slots; /* by descriptor */
  unsigned slot_count;
  uint32_t batch;      /* counts calls of io_deliver() */
  unsigned batch_size; /* the events that the last one was given */
  struct list retries;
  uv_timer_t retry_timer;
};

/* Laid out so that `watcher.fd` is the `io_watcher.fd` that programs read. */
struct transport {
  union {
    struct listener *listener;         /* while it listens */
    struct descriptor_queue *received; /* else NULL, or what came over IPC */
  };
  struct watcher watcher;
};

struct readiness {
  struct watcher watcher;
};

#endif
