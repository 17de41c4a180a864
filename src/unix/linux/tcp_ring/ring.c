/* A loop's ring. */
#include "base/memory.h"
#include "linux/tcp_ring/tcp_ring.h"

static void close_queues(struct tcp_ring *ring) {
  uring_close(&ring->sends);
  uring_close(&ring->accepts);
}

static void close_part(struct loop *loop, struct loop_part *part) {
  (void)loop;
  close_queues(CONTAINER_OF(part, struct tcp_ring, part));
  memory_free(part);
}

static int fork_part(struct loop *loop, struct loop_part *part) {
  (void)loop;
  close_queues(CONTAINER_OF(part, struct tcp_ring, part));
  return 0;
}

struct tcp_ring *tcp_ring_of(struct loop *loop) {
  if (loop->parts[PART_TCP_RING])
    return CONTAINER_OF(loop->parts[PART_TCP_RING], struct tcp_ring, part);
  struct tcp_ring *ring = memory_allocate_zeroed(1, sizeof *ring);
  if (!ring)
    return NULL;
  deferred_init(&ring->end_of_poll);
  ring->part = (struct loop_part){close_part, fork_part};
  loop->parts[PART_TCP_RING] = &ring->part;
  return ring;
}

/* The feature stands for Linux 6.3. In early ones a full queue did not end a multishot accept. */
bool tcp_ring_open(struct tcp_ring *ring, struct uring *queue, unsigned size) {
  if (!ring->is_refused && !uring_is_open(queue) &&
      !uring_open(queue, size, size, URING_SUBMITS_ALL | URING_NEVER_INTERRUPTS,
                  URING_HAS_REGISTERED_RING))
    tcp_ring_give_up(ring);
  return !ring->is_refused;
}

void tcp_ring_give_up(struct tcp_ring *ring) {
  close_queues(ring);
  ring->is_refused = true;
}
