/* A connected pair of each kind of stream, for the tests that must hold on all of them. */
#ifndef TEST_STREAM_KINDS_H
#define TEST_STREAM_KINDS_H

#include <xuv.h>

#include "network.h"
#include "pty_unix.h"

/* A filter that inverts each byte. With a handshake it first sends a greeting, and writes nothing
 * else until it has the peer's, as TLS does. */
struct inverter {
  xuv_stream_t stream;
  bool must_greet, awaits_greeting;
};

/* A stream of the test's own: one byte array, written at one end and read at the other. */
struct conduit {
  xuv_stream_t stream;
  struct conduit *peer; /* NULL once that has closed */
  char inbox[3001];
  size_t size;
  bool ended;
};

/* One end: `top` is the stream to use, and `base` what lies under its filters. */
struct stream_end {
  uv_stream_t *top;
  union {
    union uv_any_handle os;
    xuv_stream_t memory;
    struct conduit conduit;
  } base;
  struct inverter filters[2];
  unsigned filter_count;
};

static inline void invert(char *bytes, size_t size) {
  for (size_t i = 0; i < size; i++)
    bytes[i] = (char)~bytes[i];
}

static inline int greet(struct inverter *inverter) {
  uv_buf_t greeting = uv_buf_init("G", 1);
  int error = inverter->must_greet ? xuv_filter_write(&inverter->stream, &greeting, 1) : 0;
  inverter->must_greet = false;
  return error;
}

static inline ssize_t shake_hands(struct inverter *inverter) {
  char byte;
  uv_buf_t room = uv_buf_init(&byte, 1);
  ssize_t result = greet(inverter);
  if (result == 0 && inverter->awaits_greeting)
    result = xuv_filter_read(&inverter->stream, &room);
  if (result == 1) {
    EXPECT_EQ(byte, 'G');
    inverter->awaits_greeting = false;
  }
  return result < 0 ? result : 0;
}

static inline ssize_t inverter_read(xuv_stream_t *stream, const uv_buf_t *buffer) {
  ssize_t size = shake_hands((struct inverter *)stream);
  if (size == 0)
    size = xuv_filter_read(stream, buffer);
  invert(buffer->base, size > 0 ? (size_t)size : 0);
  return size;
}

static inline ssize_t inverter_write(xuv_stream_t *stream, const uv_buf_t *buffers,
                                     unsigned count) {
  static char copy[65536];
  ssize_t error = shake_hands((struct inverter *)stream);
  if (error)
    return error == UV_EOF ? UV_EPIPE : error;
  size_t size = 0;
  for (unsigned i = 0; i < count; size += buffers[i++].len) {
    EXPECT_LE(size + buffers[i].len, sizeof copy);
    memcpy(copy + size, buffers[i].base, buffers[i].len);
  }
  invert(copy, size);
  uv_buf_t output = uv_buf_init(copy, (unsigned)size);
  error = xuv_filter_write(stream, &output, 1);
  return error ? error : (ssize_t)size;
}

static inline int inverter_shutdown(xuv_stream_t *stream) {
  return greet((struct inverter *)stream);
}

static inline void add_filters(struct stream_end ends[2], bool handshake) {
  static const xuv_stream_ops_t ops = {
      .read = inverter_read, .write = inverter_write, .shutdown = inverter_shutdown};
  for (struct stream_end *end = ends; end < ends + 2; end++) {
    struct inverter *filter = &end->filters[end->filter_count++];
    filter->must_greet = filter->awaits_greeting = handshake;
    EXPECT_OK(xuv_filter_init(&filter->stream, end->top, &ops));
    end->top = STREAM_OF(filter);
  }
}

static inline void tell_peer(const struct conduit *conduit) {
  if (conduit->peer)
    EXPECT_OK(xuv_stream_ready(&conduit->peer->stream, UV_READABLE | UV_WRITABLE));
}

static inline ssize_t conduit_read(xuv_stream_t *stream, const uv_buf_t *buffer) {
  struct conduit *conduit = (struct conduit *)stream;
  size_t size = conduit->size < buffer->len ? conduit->size : buffer->len;
  if (size == 0)
    return conduit->ended ? UV_EOF : UV_EAGAIN;
  memcpy(buffer->base, conduit->inbox, size);
  conduit->size -= size;
  memmove(conduit->inbox, conduit->inbox + size, conduit->size);
  tell_peer(conduit);
  return (ssize_t)size;
}

/* It takes only from the first buffer, as the simplest stream would. */
static inline ssize_t conduit_write(xuv_stream_t *stream, const uv_buf_t *buffers, unsigned count) {
  struct conduit *peer = ((struct conduit *)stream)->peer;
  EXPECT(count > 0 && buffers->len > 0);
  if (!peer)
    return UV_EPIPE;
  size_t room = sizeof peer->inbox - peer->size;
  size_t size = buffers->len < room ? buffers->len : room;
  if (size == 0)
    return UV_EAGAIN;
  memcpy(peer->inbox + peer->size, buffers->base, size);
  peer->size += size;
  tell_peer((struct conduit *)stream);
  return (ssize_t)size;
}

/* It needs room too, like a stream that sends a trailer. */
static inline int conduit_shutdown(xuv_stream_t *stream) {
  struct conduit *peer = ((struct conduit *)stream)->peer;
  if (!peer)
    return UV_ENOTCONN;
  if (peer->size == sizeof peer->inbox)
    return UV_EAGAIN;
  peer->ended = true;
  tell_peer((struct conduit *)stream);
  return 0;
}

static inline void conduit_close(xuv_stream_t *stream) {
  struct conduit *peer = ((struct conduit *)stream)->peer;
  tell_peer((struct conduit *)stream);
  if (peer) {
    peer->ended = true;
    peer->peer = NULL;
  }
}

/* Each of these makes a pair. */

static inline void clear_ends(struct stream_end ends[2]) {
  memset(ends, 0, 2 * sizeof *ends);
  ends[0].top = STREAM_OF(&ends[0].base);
  ends[1].top = STREAM_OF(&ends[1].base);
}

static inline void make_tcp(uv_loop_t *loop, struct stream_end ends[2]) {
  clear_ends(ends);
  tcp_pair(loop, &ends[0].base.os.tcp, &ends[1].base.os.tcp);
}

static inline void make_pipe(uv_loop_t *loop, struct stream_end ends[2]) {
  clear_ends(ends);
  pipe_pair(loop, &ends[0].base.os.pipe, &ends[1].base.os.pipe, 0);
}

/* From the first end to the second only. */
static inline void make_os_pipe(uv_loop_t *loop, struct stream_end ends[2]) {
  uv_file files[2];
  clear_ends(ends);
  EXPECT_OK(uv_pipe(files, UV_NONBLOCK_PIPE, UV_NONBLOCK_PIPE));
  for (int i = 0; i < 2; i++) {
    EXPECT_OK(uv_pipe_init(loop, &ends[i].base.os.pipe, 0));
    EXPECT_OK(uv_pipe_open(&ends[i].base.os.pipe, files[1 - i]));
  }
}

static inline void make_memory(uv_loop_t *loop, struct stream_end ends[2]) {
  clear_ends(ends);
  EXPECT_OK(xuv_stream_pair(loop, &ends[0].base.memory, &ends[1].base.memory, 50021));
}

static inline void make_conduit(uv_loop_t *loop, struct stream_end ends[2]) {
  static const xuv_stream_ops_t ops = {.read = conduit_read,
                                       .write = conduit_write,
                                       .shutdown = conduit_shutdown,
                                       .close = conduit_close};
  clear_ends(ends);
  for (int i = 0; i < 2; i++) {
    ends[i].base.conduit.peer = &ends[1 - i].base.conduit;
    EXPECT_OK(xuv_stream_init(loop, &ends[i].base.conduit.stream, &ops));
  }
}

static inline void make_filtered_tcp(uv_loop_t *loop, struct stream_end ends[2]) {
  make_tcp(loop, ends);
  add_filters(ends, false);
}

static inline void make_twice_filtered(uv_loop_t *loop, struct stream_end ends[2]) {
  make_memory(loop, ends);
  add_filters(ends, false);
  add_filters(ends, false);
}

#ifndef _WIN32
/* A pty's master, and its terminal in a mode that leaves the bytes alone. */
static inline void make_pty(uv_loop_t *loop, struct stream_end ends[2]) {
  int master, terminal, reopened;
  open_raw_pty(&master, &terminal);
  clear_ends(ends);
  EXPECT_OK(uv_pipe_init(loop, &ends[0].base.os.pipe, 0));
  EXPECT_OK(uv_pipe_open(&ends[0].base.os.pipe, master));
  EXPECT_OK(uv_tty_init(loop, &ends[1].base.os.tty, terminal, 0));
  EXPECT_OK(uv_fileno(HANDLE_OF(ends[1].top), &reopened));
  if (reopened != terminal)
    close_socket(terminal);
}
#endif

/* A file that holds the first `size` bytes of bulk_buffer(). */
static inline uv_file bulk_file(unsigned size) {
  uv_fs_t request;
  uv_buf_t bytes = uv_buf_init(bulk_buffer()->base, size);
  uv_file file = uv_fs_open(NULL, &request, "bulk", UV_FS_O_CREAT | UV_FS_O_RDWR, 0600, NULL);
  uv_fs_req_cleanup(&request);
  EXPECT_EQ(uv_fs_write(NULL, &request, file, &bytes, 1, 0, NULL), size);
  uv_fs_req_cleanup(&request);
  return file;
}

#endif
