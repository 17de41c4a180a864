/* The state that TCP, pipe and terminal streams share. */
#ifndef XUV_IO_STREAM_H
#define XUV_IO_STREAM_H

#include "loop/handle.h"
#include "loop/request.h"
#include "seam/transport.h"

/* Programs read and set STREAM_READABLE and STREAM_BLOCKING_WRITES, so those values are fixed.
 * Bits from 0x01000000 up are the transport's and the terminal's. */
enum {
  STREAM_LISTENING = 0x100,
  STREAM_CONNECTING = 0x200,
  STREAM_BOUND = 0x400,
  STREAM_ADDRESS_IN_USE = 0x800, /* a failed bind, which listen and connect report */
  STREAM_READING = 0x1000,
  STREAM_CORKED = 0x2000,
  STREAM_READABLE = 0x4000,
  STREAM_WRITABLE = 0x8000,
  STREAM_WRITE_WAITING = 0x10000, /* stream_on_written() is to come */
  STREAM_WRITE_LENT = 0x20000,    /* and until then the OS has the buffers */
  STREAM_SHUTDOWN_SENT = 0x40000,
  STREAM_NO_DELAY = 0x80000,
  STREAM_BLOCKING_WRITES = 0x100000,
  STREAM_KEEPALIVE = 0x200000,
  STREAM_SERIAL_ACCEPTS = 0x400000, /* uv_tcp_simultaneous_accepts(0) */
};

struct stream {
  uv_handle_t handle;
  size_t write_queue_size;
  uv_alloc_cb alloc_cb;
  uv_read_cb read_cb;
  union {
    uv_connect_t *connect;          /* while STREAM_CONNECTING */
    uv_connection_cb connection_cb; /* while STREAM_LISTENING */
  };
  uv_shutdown_t *shutdown;
  struct transport transport;
  struct request_queue writes;
  struct deferred deferred;
  struct stream_extras *extras; /* NULL unless an extension needs them */
};
OVERLAY(stream, uv_stream_t)
SAME_FIELD(struct stream, read_cb, uv_stream_t, read_cb);

static inline uv_stream_t *stream_public(struct stream *stream) {
  return (uv_stream_t *)stream;
}

static inline bool stream_is_open(const struct stream *stream) {
  uv_os_fd_t fd;
  return transport_fd(&stream->transport, &fd) == 0;
}

static inline bool stream_is_ipc(const uv_stream_t *handle) {
  return handle->type == UV_NAMED_PIPE && ((const uv_pipe_t *)handle)->ipc;
}

/* handle_init() and transport_init(). Whoever gives the stream its OS object then sets
 * STREAM_READABLE and STREAM_WRITABLE. */
void stream_init(uv_loop_t *loop, uv_stream_t *handle, uv_handle_type type);

/* Has the callbacks that are due called soon, though not inside the current call. */
void stream_defer(struct stream *stream);

/* Takes on a connect request. `status` is what the transport said: an error is delivered soon.
 * The request's `extra` may then be given a block that holds the address being connected to. */
void stream_connect_start(struct stream *stream, uv_connect_t *req, uv_connect_cb cb, int status);
void stream_connect_finish(struct stream *stream, int status);

/* The same once the iteration is over, for writes that are corked. */
void stream_defer_flush(struct stream *stream);

/* Writes what is queued, as far as the transport takes it. The writes behind one that fails wait
 * for its callback, which may close the stream and so cancel them. */
void stream_flush(struct stream *stream);

/* Fails every write that has no result yet. */
void stream_fail_writes(struct stream *stream, int status);

/* Calls the callbacks of the writes that have a result. */
void stream_report_writes(struct stream *stream);

/* Sends a shutdown that was waiting only for the writes. */
void stream_shut_down_if_drained(struct stream *stream);

/* What the extensions must hear of. Call these only if `stream->extras` is set. */
void stream_extras_on_traffic(struct stream *stream);
void stream_extras_on_connect_end(struct stream *stream);
void stream_extras_close(struct stream *stream);
void stream_extras_finish_close(struct stream *stream);

static inline void stream_note_traffic(struct stream *stream) {
  if (UNLIKELY(stream->extras))
    stream_extras_on_traffic(stream);
}

/* The socket of a TCP stream, or UV_EBADF. */
int tcp_socket(const uv_tcp_t *handle, uv_os_sock_t *socket);

/* Checks before a TCP stream listens, and applies the options set before it had a socket. */
int tcp_prepare_listen(uv_tcp_t *handle);
int tcp_apply_options(uv_tcp_t *handle);

#endif
