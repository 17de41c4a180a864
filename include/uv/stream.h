/* Streams of bytes: what TCP sockets, pipes and terminals have in common. */
#ifndef UV_STREAM_H
#define UV_STREAM_H

#include "handle.h"
#include "request.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Delivers `nread` bytes, or nothing if that is 0, or UV_EOF or an error, after which the
 *  stream should be closed. The buffer, which may be empty, is yours again in every case. */
typedef void (*uv_read_cb)(uv_stream_t *stream, ssize_t nread, const uv_buf_t *buf);

/** The write has been handed to the system (0) or has failed. Its bytes may be freed. */
typedef void (*uv_write_cb)(uv_write_t *req, int status);

/** The connection is made (0), has failed, or was closed first (UV_ECANCELED). */
typedef void (*uv_connect_cb)(uv_connect_t *req, int status);

/** The sending side is shut (0), or could not be. */
typedef void (*uv_shutdown_cb)(uv_shutdown_t *req, int status);

/** A connection is waiting for uv_accept(), unless `status` is an error. */
typedef void (*uv_connection_cb)(uv_stream_t *server, int status);

/** The fields that follow UV_HANDLE_FIELDS in every stream. `write_queue_size` is read-only and
 *  counts the bytes not yet sent. */
#define UV_STREAM_FIELDS                                                                           \
  size_t write_queue_size;                                                                         \
  uv_alloc_cb alloc_cb;                                                                            \
  uv_read_cb read_cb;                                                                              \
  UV__STREAM_TAIL

/** A uv_tcp_t, uv_pipe_t or uv_tty_t can be cast to this. */
struct uv_stream_s {
  UV_HANDLE_FIELDS
  UV_STREAM_FIELDS
};

/** A write in flight. */
struct uv_write_s {
  UV_REQ_FIELDS
  uv_write_cb cb;
  uv_stream_t *send_handle; /**< The handle being passed, or NULL. */
  uv_stream_t *handle;      /**< The stream being written. */
  UV__WRITE_TAIL
};

/** A connection being made. */
struct uv_connect_s {
  UV_REQ_FIELDS
  uv_connect_cb cb;
  uv_stream_t *handle; /**< The stream being connected. */
  UV__CONNECT_TAIL
};

/** A shutdown in flight. */
struct uv_shutdown_s {
  UV_REQ_FIELDS
  uv_stream_t *handle; /**< The stream being shut. */
  uv_shutdown_cb cb;
};

/** Calls `cb` for each incoming connection; the system queues up to `backlog` of them.
 *  @return 0, UV_EINVAL if the stream cannot listen, or an error such as UV_EADDRINUSE. */
UV_EXTERN int uv_listen(uv_stream_t *stream, int backlog, uv_connection_cb cb);

/** Moves a waiting connection, or a handle received over an IPC pipe, into `client`, a fresh
 *  handle of the same loop.
 *  @return 0, UV_EAGAIN if none is waiting, or another error. */
UV_EXTERN int uv_accept(uv_stream_t *server, uv_stream_t *client);

/** Calls `alloc_cb` and then `read_cb` whenever there is input.
 *  @return 0, UV_EALREADY if already reading, UV_ENOTCONN if not readable, or UV_EINVAL for a
 *  NULL argument or a closing stream. */
UV_EXTERN int uv_read_start(uv_stream_t *stream, uv_alloc_cb alloc_cb, uv_read_cb read_cb);

/** Stops the read callbacks, if they were started.
 *  @return 0. */
UV_EXTERN int uv_read_stop(uv_stream_t *stream);

/** Sends `bufs` in order, after any earlier writes. The array is copied; the bytes must last
 *  until `cb`, which may be NULL.
 *  @return 0, UV_EBADF if not open, UV_EPIPE if not writable, or UV_ENOMEM. */
UV_EXTERN int uv_write(uv_write_t *req, uv_stream_t *handle, const uv_buf_t bufs[],
                       unsigned int nbufs, uv_write_cb cb);

/** Like uv_write(), and passes `send_handle`, a TCP, pipe or UDP handle, along an IPC pipe.
 *  @return Also UV_EINVAL if the stream is not an IPC pipe. */
UV_EXTERN int uv_write2(uv_write_t *req, uv_stream_t *handle, const uv_buf_t bufs[],
                        unsigned int nbufs, uv_stream_t *send_handle, uv_write_cb cb);

/** The bytes that a write has sent so far. In its callback that is all that it will send, whatever
 *  the status. From libuv 1.53. A Windows pipe may not count what its reader had taken of a write
 *  that was cancelled. */
UV_EXTERN size_t uv_write_nwritten(const uv_write_t *req);

/** Writes what can be written at once, and queues nothing.
 *  @return The number of bytes, UV_EAGAIN if none could go or writes are queued, or another
 *  error. */
UV_EXTERN int uv_try_write(uv_stream_t *handle, const uv_buf_t bufs[], unsigned int nbufs);

/** Like uv_try_write(), and passes `send_handle`. On Windows that gives UV_EAGAIN. */
UV_EXTERN int uv_try_write2(uv_stream_t *handle, const uv_buf_t bufs[], unsigned int nbufs,
                            uv_stream_t *send_handle);

/** Shuts the sending side once the queued writes are done, then calls `cb`, which may be NULL.
 *  @return 0, or UV_ENOTCONN if the stream is not writable, is already shutting or is closing. */
UV_EXTERN int uv_shutdown(uv_shutdown_t *req, uv_stream_t *handle, uv_shutdown_cb cb);

/** Whether the stream can be read. */
UV_EXTERN int uv_is_readable(const uv_stream_t *handle);

/** Whether the stream can be written. */
UV_EXTERN int uv_is_writable(const uv_stream_t *handle);

/** Makes writes finish before they return; their callbacks still come from the loop. On Windows,
 *  pipes only.
 *  @return 0 or an error. */
UV_EXTERN int uv_stream_set_blocking(uv_stream_t *handle, int blocking);

/** Reads `stream->write_queue_size`. */
UV_EXTERN size_t uv_stream_get_write_queue_size(const uv_stream_t *stream);

#ifdef __cplusplus
}
#endif

#endif
