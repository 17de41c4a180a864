/* A loop's ring: receiving, serving the streams that have something, and sending their batch.
 * Only deliver() calls the user. */
#include <poll.h>
#include <sys/mman.h>

#include "base/atomic.h"
#include "base/memory.h"
#include "linux/tcp_ring/tcp_ring.h"
#include "seam/thread.h"

enum {
  DEPTH = 2 * RING_BATCH, /* a send and a discard for each */
  CAPACITY = 4 * DEPTH,
  MOST_OPENINGS = 4, /* a loop that keeps changing threads gets no ring */
  HIGHEST_THRESHOLD = 128,
  PEEK_OFFSET = 42, /* SO_PEEK_OFF, which TCP has from Linux 6.9 */
};

/* The first member must start a page. */
struct ring_memory {
  struct uring_buffer offers[RING_BUFFERS];
  char buffers[RING_BUFFERS][RING_BUFFER_SIZE];
  struct ring_message {
    struct msghdr header;
    uv_buf_t pieces[RING_MOST_PIECES];
  } messages[RING_BATCH];
};

/* The rings that a thread is serving, innermost first. */
struct service {
  struct tcp_ring *ring;
  struct service *outer;
};

static pthread_key_t services;
static atomic_bool is_prepared;
static unsigned forks;

static int socket_of(const struct ring_stream *stream) {
  return stream_watcher(stream->handle)->fd;
}

static bool is_inherited(const struct tcp_ring *ring) {
  return ring->forks != forks;
}

static bool is_usable(const struct tcp_ring *ring) {
  return uring_is_open(&ring->uring) && pthread_equal(ring->owner, pthread_self()) &&
         !is_inherited(ring);
}

static void queue(struct ring_stream *stream, enum ring_tag tag, struct uring_submission entry) {
  entry.fd = socket_of(stream);
  entry.tag = (uintptr_t)stream | tag;
  uring_queue(&stream->ring->uring, &entry);
}

static void offer_buffer(struct tcp_ring *ring, uint16_t id) {
  struct uring_buffer *offers = ring->memory->offers;
  struct uring_buffer *offer = &offers[ring->buffer_tail++ % RING_BUFFERS];
  offer->address = (uintptr_t)ring->memory->buffers[id];
  offer->length = RING_BUFFER_SIZE;
  offer->id = id;
  atomic_store_explicit(&offers->tail, ring->buffer_tail, memory_order_release);
}

/* Completions */

static bool is_socket_error(int result) {
  return result < 0 && result != UV_ENOBUFS && result != UV_ECANCELED && result != UV_ENOMEM &&
         result != UV_EAGAIN && result != UV_EINTR && result != UV_EINVAL && result != UV_ENOTSUP;
}

/* Only a peek at the very front of the socket is used. One that starts further in would repeat a
 * byte if urgent data came before it. */
static void on_received(struct ring_stream *stream, const struct uring_completion *entry) {
  struct tcp_ring *ring = stream->ring;
  uint16_t id = (uint16_t)(entry->flags >> URING_BUFFER_SHIFT);
  stream->in_kernel = entry->flags & URING_MORE_FOLLOW;
  if (stream->in_kernel && stream->input == INPUT_RECEIVING && entry->result > 0 &&
      entry->result < RING_BUFFER_SIZE && stream->unread + stream->owed + stream->discarding == 0) {
    stream->buffer = id;
    stream->offset = 0;
    stream->unread = (unsigned)entry->result;
  } else {
    stream->input = INPUT_OVERRUN;
    if (entry->flags & URING_TOOK_BUFFER)
      offer_buffer(ring, id);
    if (is_socket_error(entry->result))
      stream->error = entry->result;
  }
  if (list_is_empty(&stream->ready)) {
    list_append(&ring->ready, &stream->ready);
    ring->arrivals++;
  }
}

static void reap(struct tcp_ring *ring) {
  for (struct uring_completion entry; uring_take(&ring->uring, &entry);) {
    enum ring_tag tag = entry.tag & TAG_MASK;
    struct ring_stream *stream = (void *)(uintptr_t)(entry.tag - tag); /* NOLINT(*-int-to-ptr) */
    ring->awaited -= tag == TAG_SEND || tag == TAG_DISCARD;
    if (tag == TAG_RECEIVE)
      on_received(stream, &entry);
    else if (tag == TAG_SEND)
      stream->sent = entry.result == UV_EAGAIN || entry.result == UV_ENOBUFS ? 0 : entry.result;
    else if (tag == TAG_DISCARD && entry.result > 0)
      stream->discarding -= (unsigned)entry.result;
    else if (entry.tag == TAG_POLLER)
      ring->watches_poller = false;
  }
}

/* Going back to readiness */

static void discard_now(int fd, size_t size) {
  char unused[RING_BUFFER_SIZE];
  for (ssize_t gone = 1; size > 0 && gone > 0; size -= (size_t)LARGER(gone, 0))
    SET_UNINTERRUPTED(gone, recv(fd, unused, size, MSG_TRUNC | MSG_DONTWAIT));
}

/* After a fork the socket's offset and the ring's memory are left to the parent. */
static void forget(struct ring_stream *stream, bool reading) {
  struct tcp_ring *ring = stream->ring;
  discard_now(socket_of(stream), stream->owed + stream->discarding);
  if (!is_inherited(ring))
    (void)socket_set_integer(socket_of(stream), SOL_SOCKET, PEEK_OFFSET, -1);
  if (stream->unread > 0)
    offer_buffer(ring, stream->buffer);
  stream->unread = stream->owed = stream->discarding = 0;
  stream->in_kernel = false;
  stream->input = INPUT_POLLED;
  stream->threshold = SMALLER(stream->threshold * 2, HIGHEST_THRESHOLD);
  list_remove(&stream->member);
  list_remove(&stream->ready);
  if (reading)
    watcher_start(ring->loop, stream_watcher(stream->handle), IO_READ);
}

/* Needs no help from the kernel, which does nothing more for a ring that nobody enters. */
static void abandon(struct tcp_ring *ring) {
  while (!list_is_empty(&ring->members)) {
    struct ring_stream *stream = CONTAINER_OF(ring->members.next, struct ring_stream, member);
    forget(stream, stream_is_reading(stream->handle));
  }
  uring_close(&ring->uring);
  if (ring->memory)
    munmap(ring->memory, sizeof *ring->memory);
  if (!ring->serving)
    atomic_store(&ring->loop->waiter, NULL);
  ring->memory = NULL;
  ring->awaited = 0;
  ring->holding = ring->watches_poller = false;
}

/* Sends and discards do not wait, so they have ended when this returns. False if the ring has had
 * to be abandoned. */
static bool submit(struct tcp_ring *ring) {
  bool works = uring_submit(&ring->uring);
  for (reap(ring); works && ring->awaited > 0; reap(ring))
    works = uring_run(&ring->uring, 1);
  if (!works)
    abandon(ring);
  return works;
}

/* The receive holds the socket open, so this waits for its end. */
static void cancel(struct ring_stream *stream) {
  struct tcp_ring *ring = stream->ring;
  if (!submit(ring) || !stream->in_kernel)
    return;
  uring_queue(&ring->uring, &(struct uring_submission){.operation = URING_CANCEL,
                                                       .tag = TAG_CANCEL,
                                                       .address = (uintptr_t)stream | TAG_RECEIVE});
  while (stream->in_kernel && submit(ring) && stream->in_kernel)
    if (!uring_run(&ring->uring, 1))
      abandon(ring);
}

void tcp_ring_leave(struct ring_stream *stream, bool reading) {
  struct tcp_ring *ring = stream->ring;
  stream->small_reads = 0;
  if (stream->input <= INPUT_JOINING) {
    list_remove(&stream->member);
    stream->input = INPUT_POLLED;
    return;
  }
  if (is_usable(ring))
    cancel(stream);
  else if (!is_inherited(ring)) /* a forked child may still have its parent's poller */
    abandon(ring);
  if (stream->input != INPUT_POLLED)
    forget(stream, reading);
}

/* The batch */

static void add_to_batch(struct ring_stream *stream) {
  if (list_is_empty(&stream->batch))
    list_append(&stream->ring->batch, &stream->batch);
}

size_t tcp_ring_read(struct ring_stream *stream, const uv_buf_t *buffer) {
  unsigned size = (unsigned)SMALLER(buffer->len, stream->unread);
  memcpy(buffer->base, stream->ring->memory->buffers[stream->buffer] + stream->offset, size);
  stream->offset += size;
  stream->unread -= size;
  stream->owed += size;
  add_to_batch(stream);
  if (stream->unread == 0) {
    offer_buffer(stream->ring, stream->buffer);
    if (stream->input == INPUT_RECEIVING)
      list_remove(&stream->ready);
  }
  return size;
}

ssize_t tcp_ring_write(struct ring_stream *stream, const uv_buf_t *buffers, unsigned count) {
  struct tcp_ring *ring = stream->ring;
  if (stream->output != OUTPUT_LENDING) {
    stream->output = OUTPUT_HELD;
    add_to_batch(stream);
    return UV_EAGAIN;
  }
  struct uring_submission entry = {.operation = URING_SEND,
                                   .address = (uintptr_t)buffers->base,
                                   .length = (uint32_t)buffers->len,
                                   .operation_flags = MSG_DONTWAIT | MSG_NOSIGNAL};
  if (count > 1) {
    struct ring_message *message = &ring->memory->messages[ring->messages++];
    memcpy(message->pieces, buffers, count * sizeof *buffers);
    message->header = (struct msghdr){.msg_iov = (void *)message->pieces, .msg_iovlen = count};
    entry.operation = URING_SENDMSG;
    entry.address = (uintptr_t)&message->header;
    entry.length = 1;
  }
  queue(stream, TAG_SEND, entry);
  ring->awaited++;
  stream->output = OUTPUT_LENT;
  stream->sent = 0; /* if the kernel never gets it */
  return RESULT_PENDING;
}

void tcp_ring_release(struct ring_stream *stream) {
  bool was_holding = stream->ring->holding;
  if (stream->output != OUTPUT_HELD)
    return;
  stream->ring->holding = false;
  stream->output = OUTPUT_DIRECT;
  stream_retry_write(stream->handle);
  stream->ring->holding = was_holding && uring_is_open(&stream->ring->uring);
}

/* The reply goes first, since the peer is waiting for it. */
static void queue_for_batch(struct ring_stream *stream) {
  struct tcp_ring *ring = stream->ring;
  if (stream->output == OUTPUT_HELD) {
    stream->output = uring_is_open(&ring->uring) ? OUTPUT_LENDING : OUTPUT_DIRECT;
    stream_retry_write(stream->handle);
    if (stream->output == OUTPUT_LENDING)
      stream->output = OUTPUT_DIRECT;
  }
  if (stream->owed == 0)
    return;
  queue(stream, TAG_DISCARD,
        (struct uring_submission){.operation = URING_RECV,
                                  .address = (uintptr_t)ring->memory->buffers,
                                  .length = stream->owed,
                                  .operation_flags = MSG_TRUNC | MSG_DONTWAIT});
  ring->awaited++;
  stream->discarding += stream->owed;
  stream->owed = 0;
}

/* Write callbacks are left to the loop, as they are after a direct write. */
static void send_batch(struct tcp_ring *ring) {
  ring->holding = false;
  if (!is_usable(ring))
    abandon(ring);
  while (!list_is_empty(&ring->batch)) {
    struct ring_stream *streams[RING_BATCH];
    unsigned count = 0;
    ring->messages = 0;
    for (struct list *node; count < RING_BATCH && (node = list_take(&ring->batch)); count++)
      queue_for_batch(streams[count] = CONTAINER_OF(node, struct ring_stream, batch));
    if (uring_is_open(&ring->uring))
      (void)submit(ring);
    for (unsigned i = 0; i < count; i++) {
      struct ring_stream *stream = streams[i];
      if (stream->discarding > 0)
        tcp_ring_leave(stream, true);
      if (stream->output == OUTPUT_LENT) {
        stream->output = OUTPUT_DIRECT;
        stream_account_write(stream->handle, stream->sent);
      }
    }
  }
}

/* A callback that forks or exits must find its writes sent, and its reads made. */
static void send_this_threads_batches(void) {
  for (struct service *each = pthread_getspecific(services); each; each = each->outer)
    send_batch(each->ring);
}

__attribute__((destructor)) static void send_at_exit(void) {
  if (is_prepared)
    send_this_threads_batches();
}

/* Serving */

/* Stops when it has a batch, so that the buffers last. */
static void collect(struct tcp_ring *ring) {
  reap(ring);
  for (unsigned runs = 0; uring_has_work(&ring->uring); runs++) {
    if (ring->arrivals >= RING_BATCH || runs == RING_BATCH) {
      ring->loop->polls_caught_up--; /* this poll is not to count */
      return;
    }
    bool works = uring_run(&ring->uring, 0);
    reap(ring);
    if (!works) {
      abandon(ring);
      return;
    }
  }
}

static struct tcp_ring *ring_of(const struct loop *loop) {
  return CONTAINER_OF(loop->parts[PART_SOCKETS], struct tcp_ring, part);
}

/* A callback that runs the loop finishes the batch that it is part of. */
static bool has_work(const struct tcp_ring *ring) {
  return !list_is_empty(&ring->ready) || ring->serving;
}

static void block(struct tcp_ring *ring, uint64_t timeout) {
  struct poller *poller = &ring->loop->poller;
  if (!ring->watches_poller)
    uring_queue(&ring->uring, &(struct uring_submission){.operation = URING_POLL,
                                                         .fd = poller_fd(poller),
                                                         .poll_events = POLLIN,
                                                         .tag = TAG_POLLER});
  ring->watches_poller = true;
  bool works = uring_wait(&ring->uring, timeout, poller->blocked_signal);
  reap(ring);
  if (!works)
    abandon(ring);
}

/* While the ring's watch on the poller has not ended, the poller has nothing to report. */
static unsigned wait_in_ring(struct loop *loop, uint64_t timeout, struct poller_event *events) {
  struct tcp_ring *ring = ring_of(loop);
  if (!ring->serving && (!is_usable(ring) || atomic_load(&loop->is_embedded)))
    abandon(ring);
  if (list_is_empty(&ring->members) && !ring->serving)
    return poller_wait(&loop->poller, timeout, events);
  if (timeout > 0 && !has_work(ring))
    block(ring, timeout);
  if (is_usable(ring))
    collect(ring);
  unsigned count = ring->watches_poller ? 0 : poller_wait(&loop->poller, 0, events);
  if (count == 0 && has_work(ring))
    events[count++] = (struct poller_event){.fd = -1};
  return count;
}

/* What the user leaves unread is for readiness to report again. */
static void serve(struct ring_stream *stream) {
  uv_stream_t *handle = stream->handle;
  if (stream->input == INPUT_OVERRUN)
    tcp_ring_leave(stream, true);
  stream_on_readable(handle);
  stream = stream_is_listening(handle) ? NULL : transport_of(handle)->on_ring;
  if (stream && stream->unread > 0)
    tcp_ring_leave(stream, true);
}

static unsigned deliver(struct loop *loop) {
  struct tcp_ring *ring = ring_of(loop);
  if (!has_work(ring))
    return 0;
  struct service service = {ring, pthread_getspecific(services)};
  unsigned served = ring->serving; /* the callbacks of its writes must get their turn */
  send_batch(ring);
  bool is_listed = pthread_setspecific(services, &service) == 0;
  if (!is_listed)
    abandon(ring);
  list_append_all(&ring->due, &ring->ready);
  ring->arrivals = 0;
  ring->serving = true;
  ring->holding = ring->due.next != ring->due.previous;
  for (; !list_is_empty(&ring->due); served++)
    serve(CONTAINER_OF(ring->due.next, struct ring_stream, ready));
  send_batch(ring);
  ring->serving = false;
  if (!uring_is_open(&ring->uring))
    atomic_store(&loop->waiter, NULL);
  while (is_listed && pthread_setspecific(services, service.outer) != 0)
    continue; /* the thread has its slot by now */
  return served;
}

/* Joining */

static void count_fork(void) {
  forks++;
}

static void prepare(void) {
  is_prepared = pthread_key_create(&services, NULL) == 0 &&
                os_at_fork(send_this_threads_batches, NULL, count_fork) == 0;
}

static bool acquire(struct tcp_ring *ring) {
  static const struct waiter waiter = {wait_in_ring, deliver};
  static uv_once_t once = UV_ONCE_INIT;
  uv_once(&once, prepare);
  ring->owner = pthread_self();
  ring->forks = forks;
  if (!is_prepared || !uring_open(&ring->uring, DEPTH, CAPACITY,
                                  URING_SUBMITS_ALL | URING_DEFERS_WORK, URING_HAS_REGISTERED_RING))
    return false;
  void *memory =
      mmap(NULL, sizeof *ring->memory, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    return false;
  ring->memory = memory;
  ring->buffer_tail = 0;
  for (unsigned id = 0; id < RING_BUFFERS; id++)
    offer_buffer(ring, (uint16_t)id);
  atomic_store(&ring->loop->waiter, &waiter);
  return !atomic_load(&ring->loop->is_embedded) &&
         uring_provide_buffers(&ring->uring, ring->memory->offers, RING_BUFFERS);
}

static bool make_usable(struct tcp_ring *ring) {
  if (is_usable(ring))
    return true;
  abandon(ring);
  if (ring->openings == MOST_OPENINGS || atomic_load(&ring->loop->is_embedded))
    return false;
  ring->openings++;
  if (!acquire(ring))
    abandon(ring);
  return is_usable(ring);
}

/* A stream that is refused stays with readiness for good. */
static void start_receiving(struct ring_stream *stream) {
  struct tcp_ring *ring = stream->ring;
  if (!make_usable(ring) || socket_set_integer(socket_of(stream), SOL_SOCKET, PEEK_OFFSET, 0)) {
    stream->input = INPUT_POLLED;
    stream->threshold = 0;
    return;
  }
  queue(stream, TAG_RECEIVE,
        (struct uring_submission){.operation = URING_RECV,
                                  .flags = URING_SELECT_BUFFER,
                                  .mode = URING_RECV_MULTISHOT,
                                  .operation_flags = MSG_PEEK});
  stream->input = INPUT_RECEIVING;
  stream->in_kernel = true;
  list_append(&ring->members, &stream->member);
  watcher_drop(ring->loop, stream_watcher(stream->handle));
}

static void run_joins(struct deferred *deferred) {
  struct tcp_ring *ring = CONTAINER_OF(deferred, struct tcp_ring, join);
  for (struct list *node; (node = list_take(&ring->joining));) {
    struct ring_stream *stream = CONTAINER_OF(node, struct ring_stream, member);
    if (stream_watcher(stream->handle)->wanted == IO_READ && !stream_is_connecting(stream->handle))
      start_receiving(stream);
    else
      stream->input = INPUT_POLLED; /* its peer is slow to read: there is time to try again */
    if (ring->uring.queued == DEPTH)
      (void)submit(ring);
  }
  if (ring->uring.queued > 0)
    (void)submit(ring);
}

void tcp_ring_join(struct ring_stream *stream) {
  struct tcp_ring *ring = stream->ring;
  stream->input = INPUT_JOINING;
  list_append(&ring->joining, &stream->member);
  deferred_queue(&ring->loop->trailing, &ring->join, run_joins);
}

static int close_rings(struct loop *loop, struct loop_part *part) {
  struct tcp_ring *ring = CONTAINER_OF(part, struct tcp_ring, part);
  (void)loop;
  abandon(ring);
  uring_close(&ring->accepts);
  ring->openings = 0;
  return 0;
}

static void close_part(struct loop *loop, struct loop_part *part) {
  (void)close_rings(loop, part);
  deferred_cancel(&CONTAINER_OF(part, struct tcp_ring, part)->join);
  memory_free(part);
}

struct tcp_ring *tcp_ring_of(struct loop *loop) {
  if (loop->parts[PART_SOCKETS])
    return ring_of(loop);
  struct tcp_ring *ring = memory_allocate_zeroed(1, sizeof *ring);
  if (!ring)
    return NULL;
  struct list *lists[] = {&ring->joining, &ring->members, &ring->ready, &ring->due, &ring->batch};
  for (size_t i = 0; i < COUNT_OF(lists); i++)
    list_init(lists[i]);
  deferred_init(&ring->join);
  ring->loop = loop;
  ring->part = (struct loop_part){close_part, close_rings};
  loop->parts[PART_SOCKETS] = &ring->part;
  return ring;
}
