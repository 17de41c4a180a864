/* The provider and the stream operations. They are those of readiness, except while a stream is on
 * the ring. It joins after a few small reads in a row, which are what a ring makes cheaper. */
#include "base/memory.h"
#include "io/provider.h"
#include "linux/fs_ring.h"
#include "linux/tcp_ring/tcp_ring.h"

enum {
  FIRST_THRESHOLD = 2,
  LARGEST_HELD_WRITE = 16 * 1024,
};

static const struct stream_operations *readiness;
static struct stream_operations operations;
static struct provider provider;

static struct ring_stream *state_of(const uv_stream_t *handle) {
  return stream_is_listening(handle) ? NULL : transport_of(handle)->on_ring;
}

static struct ring_stream *attach(uv_stream_t *handle) {
  struct tcp_ring *ring = tcp_ring_of(handle_loop(handle));
  struct ring_stream *stream = ring ? memory_allocate(sizeof *stream) : NULL;
  if (!stream)
    return NULL;
  *stream = (struct ring_stream){.ring = ring, .handle = handle, .threshold = FIRST_THRESHOLD};
  list_init(&stream->member);
  list_init(&stream->ready);
  list_init(&stream->batch);
  return transport_of(handle)->on_ring = stream;
}

static void detach(uv_stream_t *handle) {
  struct ring_stream *stream = state_of(handle);
  if (!stream)
    return;
  tcp_ring_release(stream);
  tcp_ring_leave(stream, stream_is_reading(handle));
  list_remove(&stream->batch);
  transport_of(handle)->on_ring = NULL;
  memory_free(stream);
}

static void disarm(uv_stream_t *handle) {
  if (state_of(handle))
    tcp_ring_leave(state_of(handle), false);
  readiness->disarm(handle);
}

static int take_error(struct ring_stream *stream) {
  int error = stream ? stream->error : 0;
  if (error)
    stream->error = 0;
  return error;
}

static void count_read(struct ring_stream *stream, size_t size, const uv_buf_t *buffer) {
  bool is_small = size < RING_BUFFER_SIZE && size < buffer->len;
  if (!is_small)
    tcp_ring_leave(stream, true);
  else if (stream->input == INPUT_POLLED && stream->threshold > 0 &&
           ++stream->small_reads >= stream->threshold)
    tcp_ring_join(stream);
}

static ssize_t read_stream(uv_stream_t *handle, const uv_buf_t *buffer) {
  struct ring_stream *stream = state_of(handle);
  if (stream && stream->input >= INPUT_RECEIVING)
    return stream->unread > 0 ? (ssize_t)tcp_ring_read(stream, buffer) : UV_EAGAIN;
  ssize_t size = readiness->read(handle, buffer);
  if (size > 0 && stream_is_private(handle) && (stream || (stream = attach(handle))))
    count_read(stream, (size_t)size, buffer);
  int error = size == UV_EOF ? take_error(stream) : 0;
  return error ? error : size;
}

static ssize_t write_stream(uv_stream_t *handle, const uv_buf_t *buffers, unsigned count,
                            uv_stream_t *send_handle) {
  struct ring_stream *stream = state_of(handle);
  if (stream && (stream->ring->holding || stream->output == OUTPUT_LENDING) &&
      stream_is_private(handle) && count <= RING_MOST_PIECES &&
      buffers_size(buffers, count) - 1 < LARGEST_HELD_WRITE &&
      !handle_has(handle, STREAM_BLOCKING_WRITES) && !(stream_watcher(handle)->wanted & IO_WRITE))
    return tcp_ring_write(stream, buffers, count);
  return readiness->write(handle, buffers, count, send_handle);
}

static int set_blocking(uv_stream_t *handle, bool blocking) {
  if (state_of(handle))
    tcp_ring_release(state_of(handle));
  return readiness->set_blocking(handle, blocking);
}

static int input_error(uv_stream_t *handle) {
  int error = take_error(state_of(handle));
  return error ? error : readiness->input_error(handle);
}

static void close_stream(uv_stream_t *handle) {
  detach(handle);
  readiness->close(handle);
}

/* The state stays, if there is any, for the error that it may have. */
static void share(uv_stream_t *handle) {
  struct ring_stream *stream = state_of(handle);
  handle_set(handle, STREAM_SHARED);
  if (!stream)
    return;
  tcp_ring_release(stream);
  tcp_ring_leave(stream, stream_is_reading(handle));
}

/* What was peeked is still in the socket. But an error that the receive took is not, so it goes
 * along, in a state that never joins a ring. */
static void leave(uv_stream_t *handle) {
  static struct tcp_ring no_ring;
  struct ring_stream *stream = state_of(handle);
  if (!stream)
    return;
  tcp_ring_release(stream);
  tcp_ring_leave(stream, false);
  list_remove(&stream->batch);
  stream->ring = &no_ring;
  stream->threshold = 0;
  if (!stream->error)
    detach(handle);
}

static void init_stream(uv_stream_t *handle) {
  transport_init(handle);
  stream_of(handle)->operations = &operations;
}

static int listen_stream(uv_stream_t *handle, int backlog) {
  if (stream_of(handle)->operations != &operations) /* it is older than the loop's option */
    return transport_listen(handle, backlog);
  detach(handle);
  int error = transport_listen(handle, backlog);
  if (!error)
    listener_take_many_by(handle, tcp_ring_accept);
  return error;
}

static void prepare(void) {
  readiness = transport_operations();
  operations = *readiness;
  operations.disarm = disarm;
  operations.read = read_stream;
  operations.write = write_stream;
  operations.close = close_stream;
  operations.set_blocking = set_blocking;
  operations.input_error = input_error;
  operations.share = share;
  operations.leave = leave;
  provider = *provider_of_system();
  provider.init_stream = init_stream;
  provider.listen = listen_stream;
}

const struct provider *provider_preferred(const struct loop *loop) {
  static uv_once_t once = UV_ONCE_INIT;
  if (!ring_is_wanted(loop))
    return NULL;
  uv_once(&once, prepare);
  return &provider;
}
