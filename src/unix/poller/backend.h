/* What a Unix poller supplies besides the calls in seam/poller.h. */
#ifndef XUV_UNIX_POLLER_BACKEND_H
#define XUV_UNIX_POLLER_BACKEND_H

#include "seam/poller.h"

enum {
  IO_READ = UV_READABLE,
  IO_WRITE = UV_WRITABLE,
  IO_PEER_DONE = UV_DISCONNECT, /* the peer has shut down its writing side */
  IO_URGENT = UV_PRIORITIZED,

  /* Reported without being asked for. Unread data may remain. */
  IO_ERROR = 0x10,
  IO_HANGUP = 0x20,

  /* Reporting this event used up the descriptor's registration, as on event ports. */
  IO_SPENT = 0x40,
};

/* Changes the events reported for `fd`, at once, from `before` to `after`; either may be 0. They
 * are level-triggered, and one batch may name a descriptor more than once.
 *
 * `before` is only what the caller believes: the descriptor may since have been closed and its
 * number reused. UV_EPERM means that this kind of file cannot be polled. */
int poller_watch(struct poller *poller, int fd, unsigned before, unsigned after);

#endif
