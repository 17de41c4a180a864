/* The provider and the stream operations: those of readiness, but for sending and accepting. */
#include "io/provider.h"

#include "linux/fs_ring.h"
#include "linux/tcp_ring/tcp_ring.h"

static struct stream_operations operations;
static struct provider provider;

static void close_stream(uv_stream_t *stream) {
  tcp_ring_release(stream);
  transport_operations()->close(stream);
}

static int set_blocking(uv_stream_t *stream, bool blocking) {
  tcp_ring_release(stream);
  return transport_operations()->set_blocking(stream, blocking);
}

static void share(uv_stream_t *stream) {
  handle_set(stream, STREAM_SHARED);
  tcp_ring_release(stream);
}

static void init_stream(uv_stream_t *stream) {
  transport_init(stream);
  stream_of(stream)->operations = &operations;
}

/* A stream that is older than the loop's option has other operations. */
static int listen_stream(uv_stream_t *stream, int backlog) {
  int error = transport_listen(stream, backlog);
  if (!error && stream_of(stream)->operations == &operations)
    listener_take_many_by(stream, tcp_ring_accept);
  return error;
}

static void prepare(void) {
  operations = *transport_operations();
  operations.read = tcp_ring_read;
  operations.write = tcp_ring_write;
  operations.close = close_stream;
  operations.set_blocking = set_blocking;
  operations.share = share;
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
