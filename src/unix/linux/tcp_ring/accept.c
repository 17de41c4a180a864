/* Taking a burst of clients with one system call.
 *
 * A client cannot be put back, so no accept is left pending: it is cancelled in the call that
 * starts it, by when it has emptied the backlog or filled the completion queue. That needs a ring
 * of its own, which holds nothing between two bursts, and which any thread may use. */
#include "linux/tcp_ring/tcp_ring.h"

enum {
  CAPACITY = MOST_CLIENTS_AHEAD / 2, /* the accept's last completion overflows, and has a client */
  TAG_ACCEPT = 1,
};

/* The feature stands for Linux 6.3. In early ones a full queue did not end a multishot accept. */
static struct uring *ring_for_accepts(struct loop *loop) {
  struct tcp_ring *ring = tcp_ring_of(loop);
  if (!ring || ring->accepts_refused)
    return NULL;
  ring->accepts_refused =
      !uring_is_open(&ring->accepts) &&
      !uring_open(&ring->accepts, 2, CAPACITY, URING_SUBMITS_ALL | URING_NEVER_INTERRUPTS,
                  URING_HAS_REGISTERED_RING);
  return ring->accepts_refused ? NULL : &ring->accepts;
}

unsigned tcp_ring_accept(struct loop *loop, int listener, int *clients) {
  struct uring *ring = ring_for_accepts(loop);
  if (!ring)
    return 0;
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
    } else if (!works || !uring_run(ring, 1)) {
      uring_close(ring);
      tcp_ring_of(loop)->accepts_refused = true;
      break;
    }
  }
  return count;
}
