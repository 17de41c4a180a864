/* The state of a stream, whatever moves its bytes. docs/architecture.md draws the transitions. */
#ifndef XUV_IO_STREAM_H
#define XUV_IO_STREAM_H

#include "loop/handle.h"
#include "loop/request.h"
#include "seam/transport.h"

enum stream_role {
  ROLE_UNCONNECTED, /* it may have a socket, and that may be bound */
  ROLE_LISTENING,
  ROLE_CONNECTING,
  ROLE_OPEN,
};

enum read_state {
  READ_STOPPED,
  READ_ACTIVE,
  READ_PAUSED, /* its reader, a pump or a filter, has no room and will resume */
};

enum write_state {
  WRITE_READY,         /* the next write or the shutdown may be tried */
  WRITE_CORKED,        /* not before the iteration ends */
  WRITE_WAITING,       /* not before stream_on_writable() */
  WRITE_LENT,          /* the implementation has the bytes until stream_on_written() */
  WRITE_BROKEN,        /* bytes are missing, so no later ones may be sent */
  WRITE_SHUTTING_DOWN, /* until stream_on_shutdown() */
  WRITE_SHUT,
};

/* Permissions and options, which have no order. Programs read and set STREAM_READABLE and
 * STREAM_BLOCKING_WRITES, so those values are fixed. Bits from 0x01000000 up are the OS's. */
enum {
  STREAM_CORK = 0x100,
  STREAM_NO_DELAY = 0x200,
  STREAM_KEEPALIVE = 0x400,
  STREAM_SERIAL_ACCEPTS = 0x800,  /* uv_tcp_simultaneous_accepts(0) */
  STREAM_ADDRESS_IN_USE = 0x1000, /* a failed bind, which listen and connect report */
  STREAM_CANCEL_WAITS = 0x2000,   /* for the end of WRITE_LENT */
  STREAM_READABLE = 0x4000,
  STREAM_WRITABLE = 0x8000,
  STREAM_WAS_RESET = 0x10000, /* a write got UV_ECONNRESET, so no read will */
  STREAM_BLOCKING_WRITES = 0x100000,
};

struct stream {
  uv_handle_t handle;
  size_t write_queue_size;
  uv_alloc_cb alloc_cb;
  uv_read_cb read_cb;
  union {
    uv_connect_t *connect;          /* in ROLE_CONNECTING */
    uv_connection_cb connection_cb; /* in ROLE_LISTENING */
  };
  uv_shutdown_t *shutdown; /* until its callback */
  enum stream_role role : 8;
  enum read_state reading : 8;
  enum write_state writing : 8;
  struct transport transport;
  const struct stream_operations *operations;
  struct attachment *attachments;
  struct request_queue writes;
  struct deferred deferred;
};
OVERLAY(stream, uv_stream_t)
SAME_FIELD(struct stream, read_cb, uv_stream_t, read_cb);

static inline uv_stream_t *stream_public(struct stream *stream) {
  return (uv_stream_t *)stream;
}

static inline int stream_descriptor(const struct stream *stream, uv_os_fd_t *fd) {
  const struct stream_operations *operations = stream->operations;
  return operations->descriptor ? operations->descriptor((const uv_stream_t *)stream, fd)
                                : UV_EINVAL;
}

static inline bool stream_has_descriptor(const struct stream *stream) {
  uv_os_fd_t fd;
  return stream_descriptor(stream, &fd) == 0;
}

static inline size_t stream_send_backlog(uv_stream_t *handle) {
  const struct stream_operations *operations = stream_of(handle)->operations;
  return operations->send_backlog ? operations->send_backlog(handle) : 0;
}

static inline int stream_input_error(uv_stream_t *handle) {
  const struct stream_operations *operations = stream_of(handle)->operations;
  if (handle_has(handle, STREAM_WAS_RESET))
    return UV_ECONNRESET;
  return operations->input_error ? operations->input_error(handle) : 0;
}

static inline bool stream_is_ipc(const uv_stream_t *handle) {
  return handle->type == UV_NAMED_PIPE && ((const uv_pipe_t *)handle)->ipc;
}

static inline bool stream_is_reading(const void *any) {
  return stream_of(any)->reading == READ_ACTIVE;
}

static inline bool stream_is_connecting(const void *any) {
  return stream_of(any)->role == ROLE_CONNECTING;
}

/* Whether it is connecting and has no socket yet, as during a connect by name. */
static inline bool stream_awaits_socket(const void *any) {
  const struct stream *stream = stream_of(any);
  return stream_is_connecting(stream) && !stream_has_descriptor(stream) &&
         request_of((uv_req_t *)stream->connect)->status == RESULT_PENDING;
}

static inline bool stream_is_listening(const void *any) {
  return stream_of(any)->role == ROLE_LISTENING;
}

/* stream.c: the state machine */

/* The caller then gives the stream its operations. */
void stream_init(uv_loop_t *loop, uv_stream_t *handle, const struct handle_kind *kind);

/* The members of such a kind. */
void stream_close(uv_handle_t *any);
void stream_finish_close(uv_handle_t *handle);
void stream_describe(const uv_handle_t *handle, struct description *description);

/* Lets it be read, written or both: `directions` holds UV_READABLE and UV_WRITABLE. */
void stream_allow(void *any, int directions);

/* The same for a stream that has just been given a connection or a file. */
void stream_open(void *any, int directions);

/* Moves the stream on, and calls the callbacks that are due. Only from the loop. */
void stream_advance(struct stream *stream);

/* For inside a user's call, where no callback may run. The first has stream_advance() called soon
 * if it has work; the second also writes what it can at once. */
void stream_schedule(struct stream *stream);
void stream_send_now(struct stream *stream);

/* stream_connect.c */

/* Takes on a connect request. `status` is 0 if stream_on_connected() is to come, or else an error,
 * which is delivered soon. `destination`, or NULL, is copied for diagnostics. */
void connect_start(struct stream *stream, uv_connect_t *req, uv_connect_cb cb, int status,
                   const struct sockaddr *destination);

/* Replaces the destination of the connect that is under way. */
void connect_set_destination(struct stream *stream, const struct sockaddr *destination);

/* Gives up the attempt and the socket. The callback gets `status` soon, unless it has another. */
void connect_abort(struct stream *stream, int status);

/* Calls the callback of a connect that has its result, and returns that. */
int connect_finish(struct stream *stream);

/* The loop's describer of connects. */
void connect_describe(const uv_req_t *any, struct description *description);

/* stream_read.c */

/* Between READ_ACTIVE and READ_PAUSED. In other states they do nothing. */
void stream_pause(uv_stream_t *handle);
void stream_resume(uv_stream_t *handle);

/* tcp.c */

/* The socket of a TCP stream, or UV_EBADF. */
int tcp_socket(const uv_tcp_t *handle, uv_os_sock_t *socket);

/* Checks before a TCP stream listens, and applies the options set before it had a socket. */
int tcp_prepare_listen(uv_tcp_t *handle);
int tcp_apply_options(uv_tcp_t *handle);

#endif
