/* TCP on io_uring: what its files share. docs/io-models.md gives the design.
 *
 * The ring only ever peeks. Bytes stay in the socket until the user has had them, and are discarded
 * afterwards, so a stream can go back to readiness at any moment and lose nothing. It does so in
 * every unusual case: a large message, the end of the input, a stop, a hand-over, a
 * shortage, another thread, a fork. */
#ifndef XUV_UNIX_LINUX_TCP_RING_H
#define XUV_UNIX_LINUX_TCP_RING_H

#include <pthread.h>

#include "linux/uring.h"
#include "net/net.h"

enum {
  RING_BUFFER_SIZE = 2048,
  RING_BUFFERS = 512,
  RING_BATCH = 256, /* streams that are served at once, about */
  RING_MOST_PIECES = 8,
};

/* It goes in the low bits of a submission's tag, under the address of the stream's state. */
enum ring_tag {
  TAG_OTHER,
  TAG_RECEIVE,
  TAG_DISCARD,
  TAG_SEND,
  TAG_MASK = 3
};

/* These have no stream. */
enum {
  TAG_CANCEL = TAG_OTHER,
  TAG_POLLER = TAG_OTHER + TAG_MASK + 1
};

enum ring_input {
  INPUT_POLLED,
  INPUT_JOINING, /* polled until the iteration ends */
  INPUT_RECEIVING,
  INPUT_OVERRUN, /* there is more to read than a buffer has shown, so it must be polled again */
};

enum ring_output {
  OUTPUT_DIRECT,
  OUTPUT_HELD,    /* its writes wait for the end of the batch */
  OUTPUT_LENDING, /* the write that comes now goes to the kernel */
  OUTPUT_LENT,
};

/* What a stream has from its first read on. */
struct ring_stream {
  struct tcp_ring *ring;
  uv_stream_t *handle;
  struct list member; /* in `joining` or `members` */
  struct list ready;  /* in `ready` or `due` */
  struct list batch;  /* in `batch` */
  enum ring_input input;
  enum ring_output output;
  bool in_kernel; /* its receive has not ended */

  /* One buffer shows the front of the socket. Each byte goes through these counts in turn. */
  uint16_t buffer, offset;
  unsigned unread, owed, discarding;

  int error;            /* that the receive took from the socket, or 0 */
  int sent;             /* the result of the send that is lent */
  unsigned small_reads; /* in a row, while polled */
  unsigned threshold;   /* of those, at which it joins */
};

/* A loop's ring. The kernel works on it only when `owner` asks, and wakes nobody else. So
 * the loop waits in the ring, and the ring watches the poller. */
struct tcp_ring {
  struct loop_part part;
  struct loop *loop;
  struct uring uring;
  struct ring_memory *memory;
  pthread_t owner;
  unsigned forks;    /* how many the process had come through when it was opened */
  unsigned openings; /* so far */
  unsigned awaited;  /* sends and discards that the kernel has */
  unsigned arrivals; /* in `ready`, at most */
  unsigned messages; /* that are in use */
  uint16_t buffer_tail;
  bool watches_poller;
  bool serving; /* streams are being called, and the batch is sent after the last */
  bool holding; /* and small writes join it */

  struct list joining, members;
  struct list ready; /* for the next poll */
  struct list due;   /* in this one */
  struct list batch;
  struct deferred join;

  struct uring accepts;
  bool accepts_refused;
};

/* ring.c */

/* NULL if there is no memory. */
struct tcp_ring *tcp_ring_of(struct loop *loop);

/* Has a stream that is being read join the ring when the iteration ends. */
void tcp_ring_join(struct ring_stream *stream);

/* Leaves the socket as readiness would have, with no receive pending. Watches it if `reading`. */
void tcp_ring_leave(struct ring_stream *stream, bool reading);

/* Copies out of the stream's buffer, which has something unread. */
size_t tcp_ring_read(struct ring_stream *stream, const uv_buf_t *buffer);

/* As the `write` operation, for a stream that is lending or a ring that is holding. */
ssize_t tcp_ring_write(struct ring_stream *stream, const uv_buf_t *buffers, unsigned count);

/* Sends at once what the stream has held. */
void tcp_ring_release(struct ring_stream *stream);

/* accept.c */

/* An `accept_many` for listeners. */
unsigned tcp_ring_accept(struct loop *loop, int listener, int *clients);

#endif
