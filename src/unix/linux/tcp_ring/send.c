/* Sending the replies to one poll's reads with one system call. Nothing here calls the user.
 *
 * A write that is held gets UV_EAGAIN. When the batch is sent each such stream writes again, and so
 * offers all that it has queued by then, less what was cancelled. */
#include <pthread.h>

#include "linux/tcp_ring/tcp_ring.h"
#include "seam/thread.h"

enum {
  LARGEST_HELD_WRITE = 16 * 1024
};

static pthread_key_t holder; /* the ring for which this thread is holding writes, or NULL */
static atomic_bool is_prepared;
static unsigned forks;

static struct tcp_ring *holding_ring_of(const uv_stream_t *stream) {
  struct loop_part *part = handle_loop(stream)->parts[PART_TCP_RING];
  struct tcp_ring *ring = part ? CONTAINER_OF(part, struct tcp_ring, part) : NULL;
  return ring && ring->state != BATCH_OFF ? ring : NULL;
}

/* Sending */

static ssize_t lend(struct tcp_ring *ring, const uv_buf_t *buffers, unsigned count) {
  struct held_write *write = &ring->held[ring->count];
  struct uring_submission entry = {.operation = URING_SEND,
                                   .fd = stream_watcher(write->stream)->fd,
                                   .address = (uintptr_t)buffers->base,
                                   .length = (uint32_t)buffers->len,
                                   .operation_flags = MSG_DONTWAIT | MSG_NOSIGNAL,
                                   .tag = ring->count};
  if (count > 1) {
    memcpy(write->pieces, buffers, count * sizeof *buffers);
    write->message = (struct msghdr){.msg_iov = (void *)write->pieces, .msg_iovlen = count};
    entry.operation = URING_SENDMSG;
    entry.address = (uintptr_t)&write->message;
    entry.length = 1;
  }
  uring_queue(&ring->sends, &entry);
  write->is_lent = true;
  return RESULT_PENDING;
}

/* A send that finds no room, or that the kernel never gets, has sent 0 bytes. */
static void submit(struct tcp_ring *ring) {
  unsigned awaited = ring->sends.queued;
  bool works = uring_submit(&ring->sends);
  while (awaited > 0) {
    struct uring_completion entry;
    if (uring_take(&ring->sends, &entry)) {
      bool is_full = entry.result == UV_EAGAIN || entry.result == UV_ENOBUFS;
      ring->held[entry.tag].sent = is_full ? 0 : entry.result;
      awaited--;
    } else if (!works || !uring_wait(&ring->sends)) {
      tcp_ring_give_up(ring);
      return;
    }
  }
}

static bool is_usable(struct tcp_ring *ring) {
  if (!uring_is_open(&ring->sends))
    ring->forks = forks;
  return ring->forks == forks && tcp_ring_open(ring, &ring->sends, RING_BATCH);
}

/* What is left over is written directly. Callbacks are left to the loop, as they are then. */
static void send_batch(struct tcp_ring *ring) {
  unsigned count = ring->count;
  ring->state = count > 1 && is_usable(ring) ? BATCH_LENDING : BATCH_OFF;
  for (ring->count = 0; ring->count < count; ring->count++)
    if (!handle_is_closing(ring->held[ring->count].stream))
      stream_retry_write(ring->held[ring->count].stream);
  ring->state = BATCH_OFF;
  ring->count = 0;
  submit(ring);
  for (const struct held_write *write = ring->held; write < ring->held + count; write++)
    if (write->is_lent)
      stream_account_write(write->stream, write->sent);
}

/* Holding */

/* Also before a fork or an exit, which must find a callback's writes sent. */
static void stop_holding(void) {
  struct tcp_ring *ring = pthread_getspecific(holder);
  if (!ring)
    return;
  deferred_cancel(&ring->end_of_poll);
  send_batch(ring);
  while (pthread_setspecific(holder, NULL) != 0)
    continue; /* the thread has its slot by now */
}

static void on_end_of_poll(struct deferred *deferred) {
  (void)deferred;
  stop_holding();
}

__attribute__((destructor)) static void on_exit_of_process(void) {
  if (is_prepared)
    stop_holding();
}

static void count_fork(void) {
  forks++;
}

static void prepare(void) {
  is_prepared =
      pthread_key_create(&holder, NULL) == 0 && os_at_fork(stop_holding, NULL, count_fork) == 0;
}

/* The batch comes first among what is pending. So it has left before a stream can be freed or
 * moved, and before a callback that runs the loop can wait for it. */
static void start_holding(struct loop *loop) {
  static uv_once_t once = UV_ONCE_INIT;
  uv_once(&once, prepare);
  struct tcp_ring *ring = tcp_ring_of(loop);
  if (!is_prepared || !ring || ring->is_refused)
    return;
  stop_holding(); /* for a loop whose callback is running this one */
  if (pthread_setspecific(holder, ring) != 0)
    return;
  ring->state = BATCH_HOLDING;
  ring->end_of_poll.run = on_end_of_poll;
  list_prepend(&loop->pending, &ring->end_of_poll.link);
}

ssize_t tcp_ring_read(uv_stream_t *stream, const uv_buf_t *buffer) {
  struct loop *loop = handle_loop(stream);
  const struct tcp_ring *ring = holding_ring_of(stream);
  ssize_t size = transfer_read(stream, buffer);
  if (size > 0 && stream_is_private(stream) &&
      (ring ? ring->count == RING_BATCH : loop->io.batch_size > 1))
    start_holding(loop);
  return size;
}

static bool suits_batch(const uv_stream_t *stream, const uv_buf_t *buffers, unsigned count) {
  size_t size = count <= RING_MOST_PIECES ? buffers_size(buffers, count) : 0;
  return size > 0 && size <= LARGEST_HELD_WRITE && stream_is_private(stream) &&
         !handle_has(stream, STREAM_BLOCKING_WRITES) &&
         !(stream_watcher(stream)->wanted & IO_WRITE);
}

ssize_t tcp_ring_write(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                       uv_stream_t *send_handle) {
  struct tcp_ring *ring = holding_ring_of(stream);
  if (!ring || ring->count == RING_BATCH || !suits_batch(stream, buffers, count))
    return transfer_write(stream, buffers, count, send_handle);
  if (ring->state == BATCH_LENDING)
    return lend(ring, buffers, count);
  struct held_write *write = &ring->held[ring->count++];
  write->stream = stream;
  write->is_lent = false;
  write->sent = 0;
  return UV_EAGAIN;
}

void tcp_ring_release(uv_stream_t *stream) {
  struct tcp_ring *ring = holding_ring_of(stream);
  if (!ring || ring->state != BATCH_HOLDING || stream_of(stream)->writing != WRITE_WAITING)
    return;
  ring->state = BATCH_OFF;
  stream_retry_write(stream);
  ring->state = BATCH_HOLDING;
}
