/* Reading from a stream. */
#include "io/stream.h"

enum {
  SUGGESTED_SIZE = 64 * 1024,
  READS_PER_EVENT = 32, /* so that one fast peer cannot starve the others */
};

int uv_read_start(uv_stream_t *handle, uv_alloc_cb alloc_cb, uv_read_cb read_cb) {
  if (!handle || !alloc_cb || !read_cb || handle_is_closing(handle))
    return UV_EINVAL;
  if (handle_has(handle, STREAM_READING))
    return UV_EALREADY;
  if (!uv_is_readable(handle) || handle_has(handle, STREAM_LISTENING))
    return UV_ENOTCONN;
  handle->alloc_cb = alloc_cb;
  handle->read_cb = read_cb;
  handle_set(handle, STREAM_READING);
  handle_start(handle);
  transport_read_arm(handle);
  return 0;
}

static void stop_reading(uv_stream_t *handle) {
  if (!handle_has(handle, STREAM_READING))
    return;
  handle_clear(handle, STREAM_READING);
  handle_stop(handle);
  transport_read_disarm(handle);
}

int uv_read_stop(uv_stream_t *handle) {
  if (handle_has(handle, STREAM_READING)) {
    stop_reading(handle);
    handle->alloc_cb = NULL;
    handle->read_cb = NULL;
  }
  return 0;
}

/* Returns whether more may be waiting. */
static bool read_once(uv_stream_t *handle) {
  struct loop *loop = handle_loop(handle);
  uv_read_cb read_cb = handle->read_cb;
  uv_buf_t buffer = {0};
  handle->alloc_cb((uv_handle_t *)handle, SUGGESTED_SIZE, &buffer);
  if (!buffer.base || buffer.len == 0) {
    DISPATCH(loop, "read", read_cb, handle, UV_ENOBUFS, &buffer);
    return false;
  }

  /* alloc_cb may have stopped the stream, and then only gets its buffer back. */
  ssize_t size = handle_has(handle, STREAM_READING) ? transport_read(handle, &buffer) : UV_EAGAIN;
  bool filled = size == (ssize_t)buffer.len;
  bool failed = size < 0 && size != UV_EAGAIN && size != UV_EOF;
  if (size > 0)
    stream_note_traffic(stream_of(handle));
  else if (size == UV_EOF)
    stop_reading(handle);
  else if (failed)
    handle_clear(handle, STREAM_READABLE | STREAM_WRITABLE);

  DISPATCH(loop, "read", read_cb, handle, size == UV_EAGAIN ? 0 : size, &buffer);
  if (failed)
    stop_reading(handle);
  return filled;
}

void stream_on_readable(uv_stream_t *handle) {
  for (int reads = 0; reads < READS_PER_EVENT; reads++)
    if (!handle_has(handle, STREAM_READING) || !read_once(handle))
      break;
}
