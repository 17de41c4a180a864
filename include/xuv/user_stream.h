/* Streams of your own: from a table of callbacks, as a filter over another stream, or in memory. */
#ifndef XUV_USER_STREAM_H
#define XUV_USER_STREAM_H

#include "../uv.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct xuv_stream_s xuv_stream_t;

/** How the bytes of a stream move. No callback may block. One that cannot go on returns UV_EAGAIN,
 *  and is tried again after xuv_stream_ready(). They may be called from inside uv_write() and
 *  uv_close(), so they call no function on a stream but xuv_stream_ready() and xuv_filter_*(). */
typedef struct xuv_stream_ops_s {
  /** Puts up to `buf->len` bytes in `buf`. Returns their number, UV_EOF, UV_EAGAIN or an error.
   *  NULL if the stream cannot be read. */
  ssize_t (*read)(xuv_stream_t *stream, const uv_buf_t *buf);

  /** Takes some of the bytes, of which there is at least one; it must copy what it keeps. Returns
   *  their number, UV_EAGAIN if it took none, or an error. NULL if the stream cannot be written. */
  ssize_t (*write)(xuv_stream_t *stream, const uv_buf_t bufs[], unsigned int nbufs);

  /** No more will be written. Returns 0, UV_EAGAIN or an error. May be NULL. */
  int (*shutdown)(xuv_stream_t *stream);

  /** uv_close() has been called, and no callback of this table follows. May be NULL. */
  void (*close)(xuv_stream_t *stream);

  void *reserved[4]; /**< Must be NULL. */
} xuv_stream_ops_t;

/** A stream of type UV_STREAM, which can be cast to uv_stream_t and is closed with uv_close(). It
 *  has no descriptor, so it cannot listen, block, or be given to another process. */
struct xuv_stream_s {
  UV_HANDLE_FIELDS
  UV_STREAM_FIELDS
  const xuv_stream_ops_t *ops; /**< Read-only. */
  uv_stream_t *lower;          /**< Read-only: the stream under a filter, or else NULL. */
  void *reserved_more[8];
};

/** Makes an open stream whose bytes move through `ops`, which must last until it has closed.
 *  @return 0, or UV_EINVAL if `ops` can neither read nor write. */
UV_EXTERN int xuv_stream_init(uv_loop_t *loop, xuv_stream_t *stream, const xuv_stream_ops_t *ops);

/** Says, on the loop's thread, that callbacks which gave UV_EAGAIN may now do better: `read` for
 *  UV_READABLE, `write` and `shutdown` for UV_WRITABLE. They are tried soon, if they are wanted.
 *  @return 0, or UV_EINVAL for other events. */
UV_EXTERN int xuv_stream_ready(xuv_stream_t *stream, int events);

/** Makes a stream that lies over `lower`, which may still be connecting, even by name. Its
 *  callbacks move bytes with xuv_filter_read() and xuv_filter_write(), and are tried again
 *  whenever `lower` makes progress. `lower` is read only while the filter needs its bytes.
 *
 *  A write is offered 64 KiB at a time, and is over once `lower` has taken what came of it, so
 *  uv_try_write() gives UV_EAGAIN. After one has failed, all do. A shutdown goes on to `lower`.
 *
 *  The filter owns `lower`: uv_walk() passes over it, and closing the filter closes it. Its memory
 *  must last until the filter's close callback.
 *  @return 0, UV_EINVAL, UV_EBUSY if `lower` is being read or has a filter, UV_ENOTCONN if it
 *          cannot be read or written as `ops` needs, or UV_ENOMEM. */
UV_EXTERN int xuv_filter_init(xuv_stream_t *stream, uv_stream_t *lower,
                              const xuv_stream_ops_t *ops);

/** In a filter's `read`, `write` or `shutdown`: takes bytes that the lower stream has received.
 *  @return Their number, UV_EAGAIN, UV_EOF, the lower stream's error, or UV_EINVAL elsewhere. */
UV_EXTERN ssize_t xuv_filter_read(xuv_stream_t *stream, const uv_buf_t *buf);

/** In a filter's `read`, `write` or `shutdown`: copies all of `bufs`, to go to the lower stream
 *  when the callback returns. One callback may write up to 1 GiB.
 *  @return 0, the error of an earlier write, UV_ENOMEM, UV_ENOBUFS past that limit, or UV_EINVAL
 *          elsewhere. */
UV_EXTERN int xuv_filter_write(xuv_stream_t *stream, const uv_buf_t bufs[], unsigned int nbufs);

/** Makes two streams of one loop that are connected in memory. Each direction holds `capacity`
 *  bytes, at most 512 MiB; 0 means 64 KiB. When one is closed, the other reads what is left and
 *  then UV_EOF, and its writes get UV_EPIPE.
 *  @return 0, UV_EINVAL or UV_ENOMEM. */
UV_EXTERN int xuv_stream_pair(uv_loop_t *loop, xuv_stream_t *a, xuv_stream_t *b, size_t capacity);

#ifdef __cplusplus
}
#endif

#endif
