/* A connected pair of streams in memory: a ring buffer for each direction. */
#include "base/memory.h"
#include "ext/user_stream.h"

enum {
  DEFAULT_CAPACITY = 64 * 1024,
  LARGEST_CAPACITY = 512 * 1024 * 1024,
};

/* One stream, and the bytes that are on their way to it. */
struct end {
  struct pair *pair;
  xuv_stream_t *stream; /* NULL once closed */
  char *bytes;
  size_t start, size;
  bool input_ended;
};

struct pair {
  struct end ends[2];
  size_t capacity;
  char bytes[];
};

static struct end *end_of(xuv_stream_t *stream) {
  return user_stream_of(stream)->state;
}

static struct end *peer_of(const struct end *end) {
  return &end->pair->ends[end == end->pair->ends];
}

static void set_ready(const struct end *end, int events) {
  if (end->stream)
    xuv_stream_ready(end->stream, events);
}

static ssize_t read_ring(xuv_stream_t *stream, const uv_buf_t *buffer) {
  dispatch_is_own(stream->loop);
  struct end *end = end_of(stream);
  size_t capacity = end->pair->capacity;
  size_t size = SMALLER(buffer->len, end->size);
  if (size == 0)
    return end->input_ended ? UV_EOF : UV_EAGAIN;
  size_t first = SMALLER(size, capacity - end->start);
  memcpy(buffer->base, end->bytes + end->start, first);
  memcpy(buffer->base + first, end->bytes, size - first);
  end->start = (end->start + size) % capacity;
  end->size -= size;
  set_ready(peer_of(end), UV_WRITABLE);
  return (ssize_t)size;
}

static void append(struct end *end, const char *bytes, size_t size) {
  size_t capacity = end->pair->capacity;
  size_t at = (end->start + end->size) % capacity;
  size_t first = SMALLER(size, capacity - at);
  memcpy(end->bytes + at, bytes, first);
  memcpy(end->bytes, bytes + first, size - first);
  end->size += size;
}

static ssize_t write_ring(xuv_stream_t *stream, const uv_buf_t *buffers, unsigned count) {
  dispatch_is_own(stream->loop);
  struct end *peer = peer_of(end_of(stream));
  size_t capacity = peer->pair->capacity;
  size_t before = peer->size;
  if (!peer->stream)
    return UV_EPIPE;
  for (unsigned i = 0; i < count && peer->size < capacity; i++)
    if (buffers[i].len > 0)
      append(peer, buffers[i].base, SMALLER(buffers[i].len, capacity - peer->size));
  if (peer->size == before)
    return UV_EAGAIN;
  set_ready(peer, UV_READABLE);
  return (ssize_t)(peer->size - before);
}

static int shut_down(xuv_stream_t *stream) {
  dispatch_is_own(stream->loop);
  struct end *peer = peer_of(end_of(stream));
  peer->input_ended = true;
  set_ready(peer, UV_READABLE);
  return 0;
}

static void close_end(xuv_stream_t *stream) {
  struct end *end = end_of(stream);
  end->stream = NULL;
  shut_down(stream);
  set_ready(peer_of(end), UV_WRITABLE);
  if (!peer_of(end)->stream)
    memory_free(end->pair);
}

int xuv_stream_pair(uv_loop_t *loop, xuv_stream_t *a, xuv_stream_t *b, size_t capacity) {
  static const xuv_stream_ops_t ops = {
      .read = read_ring, .write = write_ring, .shutdown = shut_down, .close = close_end};
  if (!loop || !a || !b || a == b || capacity > LARGEST_CAPACITY)
    return UV_EINVAL;
  if (capacity == 0)
    capacity = DEFAULT_CAPACITY;
  struct pair *pair = memory_allocate(sizeof *pair + 2 * capacity);
  if (!pair)
    return UV_ENOMEM;
  pair->capacity = capacity;
  xuv_stream_t *streams[] = {a, b};
  for (size_t i = 0; i < COUNT_OF(streams); i++) {
    pair->ends[i] =
        (struct end){.pair = pair, .stream = streams[i], .bytes = pair->bytes + i * capacity};
    xuv_stream_init(loop, streams[i], &ops);
    user_stream_of(streams[i])->state = &pair->ends[i];
  }
  return 0;
}
