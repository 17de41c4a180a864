/* More control over streams: corking, cancelling, time limits and sending files. */
#ifndef XUV_STREAM_H
#define XUV_STREAM_H

#include "../uv.h"

#ifdef __cplusplus
extern "C" {
#endif

/** While a stream is corked its writes wait for the end of the iteration, and then leave together:
 *  one system call for up to 1,024 buffers. Order, callbacks and `write_queue_size` are as ever,
 *  and uv_try_write() gives UV_EAGAIN. Uncorking or closing sends what has gathered at once.
 *  @return 0, or UV_EINVAL if the stream is closing. */
UV_EXTERN int xuv_stream_set_cork(uv_stream_t *stream, int on);

/** Takes back a write of which nothing has been sent. Its callback gets UV_ECANCELED soon, ahead
 *  of earlier writes that are still waiting. The callback must not have run yet.
 *  @return 0, or UV_EBUSY if some or all of it has gone to the OS. */
UV_EXTERN int xuv_write_cancel(uv_write_t *req);

/** Writes `length` bytes of `file` from `offset`, in order with the stream's other writes. Cached
 *  data goes out without a copy where the OS can do that; the loop never waits for a disk.
 *  `file` must stay open until the callback, and its position is not used. The callback gets
 *  UV_EOF if the file ends before the range does.
 *  @return 0, UV_EINVAL for a range that no file can have, or an error of uv_write(). */
UV_EXTERN int xuv_write_file(uv_write_t *req, uv_stream_t *stream, uv_file file, int64_t offset,
                             size_t length, uv_write_cb cb);

/** The stream is untouched: the callback may close it, or write to it. */
typedef void (*xuv_idle_cb)(uv_stream_t *stream);

/** Calls `cb` once no byte has been read or written for `timeout` ms. Traffic, and calling this
 *  again, start the wait anew; 0 ends it. It does not keep the loop alive.
 *  @return 0, UV_EINVAL if `cb` is NULL or the stream is closing, or UV_ENOMEM. */
UV_EXTERN int xuv_stream_set_idle_timeout(uv_stream_t *stream, uint64_t timeout, xuv_idle_cb cb);

/** Gives a TCP or pipe connect that is under way `timeout` ms from now. After that its callback
 *  gets UV_ETIMEDOUT and the socket is gone, so the handle can connect afresh or be closed.
 *  @return 0, UV_EINVAL if `req` is not connecting, or UV_ENOMEM. */
UV_EXTERN int xuv_connect_set_timeout(uv_connect_t *req, uint64_t timeout);

#ifdef __cplusplus
}
#endif

#endif
