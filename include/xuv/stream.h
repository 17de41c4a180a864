/* More control over streams: corking, cancelling, timeouts, sending files and pumping. */
#ifndef XUV_STREAM_H
#define XUV_STREAM_H

#include "../uv.h"

#ifdef __cplusplus
extern "C" {
#endif

/** While a stream is corked its writes wait for the end of the iteration, and then leave together:
 *  one system call for up to 1,024 buffers. Order, callbacks and `write_queue_size` do not change,
 *  and uv_try_write() gives UV_EAGAIN. Uncorking or closing sends what has gathered at once.
 *  @return 0, or UV_EINVAL if the stream is closing. */
UV_EXTERN int xuv_stream_set_cork(uv_stream_t *stream, int on);

/** Takes back a write of which nothing has been sent. Its callback gets UV_ECANCELED soon, ahead
 *  of earlier writes that are still waiting. The callback must not have run yet. Unlike
 *  uv_cancel(), it never leaves the peer with a part of the write.
 *  @return 0, or UV_EBUSY if some or all of it has gone to the OS. */
UV_EXTERN int xuv_write_cancel(uv_write_t *req);

/** Writes `length` bytes of `file` from `offset`, in order with the stream's other writes. Cached
 *  data goes out without a copy where the OS can do that; the loop never waits for a disk.
 *  `file` must stay open until the callback, and its position is not used. The callback gets
 *  UV_EOF if the file ends before the range does. After that or any other failure the stream lacks
 *  bytes, so nothing more is sent: later writes get UV_EPIPE.
 *  @return 0, UV_EINVAL for a range that no file can have, or an error of uv_write(). */
UV_EXTERN int xuv_write_file(uv_write_t *req, uv_stream_t *stream, uv_file file, int64_t offset,
                             size_t length, uv_write_cb cb);

/** The stream is untouched: the callback may close it, or write to it. */
typedef void (*xuv_idle_cb)(uv_stream_t *stream);

/** Calls `cb` once no byte has been read or written for `timeout` ms. Traffic, and calling this
 *  again, start the wait anew; 0 ends it. It does not keep the loop alive.
 *
 *  Bytes that leave the OS's send queue are traffic; while some wait there, the callback can be a
 *  quarter of `timeout` late. A loop that is late first delivers what has happened meanwhile.
 *  @return 0, UV_EINVAL if `cb` is NULL or the stream is closing, or UV_ENOMEM. */
UV_EXTERN int xuv_stream_set_idle_timeout(uv_stream_t *stream, uint64_t timeout, xuv_idle_cb cb);

/** The same, but only bytes read count, and only while the stream is being read. Starting to read,
 *  as a pump does after a pause, starts the wait anew. */
UV_EXTERN int xuv_stream_set_read_timeout(uv_stream_t *stream, uint64_t timeout, xuv_idle_cb cb);

/** The same, but only bytes written count, and only while a write or a shutdown is waiting. */
UV_EXTERN int xuv_stream_set_write_timeout(uv_stream_t *stream, uint64_t timeout, xuv_idle_cb cb);

typedef struct xuv_pump_s xuv_pump_t;

/** The pump is the caller's again, and both streams are left open. `status` is 0 once `from` has
 *  ended and `to` has been shut down, UV_ECANCELED, or the error that either stream gave. It is
 *  UV_ENOTSOCK if all was written but `to`, such as an OS pipe, shows its end only when closed. */
typedef void (*xuv_pump_cb)(xuv_pump_t *req, int status);

/** A request, owned by the caller. All but `data` is read-only. */
struct xuv_pump_s {
  UV_REQ_FIELDS
  uv_stream_t *from;
  uv_stream_t *to;
  uint64_t bytes; /**< Read so far. */
  xuv_pump_cb cb;
  void *reserved_more[6];
};

/** Writes all that `from` reads to `to`, which may be the same stream. Reading pauses while `to` is
 *  full, so at most 64 KiB is held, and nothing while idle. The end of `from` is passed on with
 *  uv_shutdown(); two pumps make a proxy that honours half-close. Closing either stream cancels
 *  the pump, and its callback comes before that close callback. uv_read_stop() on `from` acts as
 *  xuv_pump_cancel(). If `from` is reset while `to` is full, the pump ends within 250 ms on a real
 *  clock, as after xuv_pump_abort() but with that error.
 *  @return 0, UV_EINVAL, UV_EBUSY if `from` is being read or `to` has a pump, UV_ENOTCONN or
 *          UV_EPIPE if they cannot be read or written, or UV_ENOMEM. */
UV_EXTERN int xuv_pump(xuv_pump_t *req, uv_stream_t *from, uv_stream_t *to, xuv_pump_cb cb);

/** Stops reading. What was read is still written, and then the callback gets UV_ECANCELED. The
 *  callback must not have run yet.
 *  @return 0, or UV_EBUSY if the pump is ending already. */
UV_EXTERN int xuv_pump_cancel(xuv_pump_t *req);

/** Ends a pump, even a cancelled one, without waiting for `to`: the callback gets UV_ECANCELED
 *  soon. What was read stays queued on `to`, and is written unless that is closed first. The
 *  callback must not have run yet.
 *  @return 0, or UV_EBUSY if the callback is on its way already. */
UV_EXTERN int xuv_pump_abort(xuv_pump_t *req);

#ifdef __cplusplus
}
#endif

#endif
