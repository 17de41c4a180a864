/* Taking a burst of clients with one system call.
 *
 * A client cannot be put back, so no accept is left pending: it is cancelled in the call that
 * starts it, by when it has emptied the backlog or filled the completion queue. So the size of its
 * queue bounds a burst. */
#include "linux/tcp_ring/tcp_ring.h"

enum {
  CAPACITY = MOST_CLIENTS_AHEAD / 2, /* the accept's last completion overflows, and has a client */
  TAG_ACCEPT = 1,
};

unsigned tcp_ring_accept(struct loop *loop, int listener, int *clients) {
  struct tcp_ring *owner = tcp_ring_of(loop);
  if (!owner || !tcp_ring_open(owner, &owner->accepts, CAPACITY))
    return 0;
  struct uring *ring = &owner->accepts;
  uring_queue(ring, &(struct uring_submission){.operation = URING_ACCEPT,
                                               .mode = URING_ACCEPT_MULTISHOT,
                                               .fd = listener,
                                               .operation_flags = SOCK_NONBLOCK | SOCK_CLOEXEC,
                                               .tag = TAG_ACCEPT});
  uring_queue(ring, &(struct uring_submission){.operation = URING_CANCEL, .address = TAG_ACCEPT});
  bool works = uring_submit(ring);
  unsigned count = 0;
  for (unsigned outstanding = 2; outstanding > 0;) {
    struct uring_completion entry;
    if (uring_take(ring, &entry)) {
      outstanding -= !(entry.flags & URING_MORE_FOLLOW);
      assert(count < MOST_CLIENTS_AHEAD);
      if (entry.tag == TAG_ACCEPT && entry.result >= 0)
        clients[count++] = entry.result;
    } else if (!works || !uring_wait(ring)) {
      tcp_ring_give_up(owner);
      break;
    }
  }
  return count;
}
