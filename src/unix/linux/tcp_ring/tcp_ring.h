/* TCP on io_uring: what its files share. docs/io-models.md gives the design.
 *
 * The ring only makes many calls at the price of one. None of them waits, so it holds nothing
 * between two uses, and any thread may use it. */
#ifndef XUV_UNIX_LINUX_TCP_RING_H
#define XUV_UNIX_LINUX_TCP_RING_H

#include "linux/uring.h"
#include "net/net.h"

enum {
  RING_BATCH = 256, /* sends that are submitted together */
  RING_MOST_PIECES = 8,
};

enum batch_state {
  BATCH_OFF,     /* writes are direct */
  BATCH_HOLDING, /* small writes wait, and their streams are noted */
  BATCH_LENDING, /* those streams are writing again, to the ring */
};

/* A stream whose write was held. It may have written or begun to close since. */
struct held_write {
  uv_stream_t *stream;
  bool is_lent;
  int sent;
  struct msghdr message;
  uv_buf_t pieces[RING_MOST_PIECES];
};

struct tcp_ring {
  struct loop_part part;
  struct uring sends, accepts;
  bool is_refused;
  unsigned forks; /* how many the process had come through when `sends` was opened */
  enum batch_state state;
  struct deferred end_of_poll;
  unsigned count;
  struct held_write held[RING_BATCH];
};

/* ring.c */

/* The loop's, which is made on first use. NULL if there is no memory. */
struct tcp_ring *tcp_ring_of(struct loop *loop);

/* Opens one of the ring's two queues, unless it is open. False if the kernel has ever refused. */
bool tcp_ring_open(struct tcp_ring *ring, struct uring *queue, unsigned size);

/* After a failure. From then on the loop makes the plain calls. */
void tcp_ring_give_up(struct tcp_ring *ring);

/* send.c: stream operations */

ssize_t tcp_ring_read(uv_stream_t *stream, const uv_buf_t *buffer);
ssize_t tcp_ring_write(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                       uv_stream_t *send_handle);

/* Sends at once what the stream has held. */
void tcp_ring_release(uv_stream_t *stream);

/* accept.c */

/* An `accept_many` for listeners. */
unsigned tcp_ring_accept(struct loop *loop, int listener, int *clients);

#endif
