/* Reading from a stream. */
#include "io/attachment.h"

enum {
  SUGGESTED_SIZE = 64 * 1024,
  READS_PER_EVENT = 32, /* so that one fast peer cannot starve the others */
};

static void begin_reading(struct stream *stream) {
  stream->reading = READ_ACTIVE;
  handle_start(stream);
  attachments_notify(stream, STREAM_READ_BEGAN, 0);
  stream->operations->arm(stream_public(stream));
}

static void end_reading(struct stream *stream, enum read_state next) {
  bool was_active = stream_is_reading(stream);
  stream->reading = next;
  if (was_active) {
    handle_stop(stream);
    stream->operations->disarm(stream_public(stream));
  }
}

int uv_read_start(uv_stream_t *handle, uv_alloc_cb alloc_cb, uv_read_cb read_cb) {
  if (!handle || !alloc_cb || !read_cb || handle_is_closing(handle))
    return UV_EINVAL;
  if (stream_of(handle)->reading != READ_STOPPED)
    return UV_EALREADY;
  if (!uv_is_readable(handle) || stream_is_listening(handle))
    return UV_ENOTCONN;
  handle->alloc_cb = alloc_cb;
  handle->read_cb = read_cb;
  begin_reading(stream_of(handle));
  return 0;
}

int uv_read_stop(uv_stream_t *handle) {
  struct stream *stream = stream_of(handle);
  if (stream->reading == READ_STOPPED)
    return 0;
  end_reading(stream, READ_STOPPED);
  handle->alloc_cb = NULL;
  handle->read_cb = NULL;
  attachments_notify(stream, STREAM_READ_CANCELLED, 0);
  return 0;
}

void stream_pause(uv_stream_t *handle) {
  if (stream_is_reading(handle))
    end_reading(stream_of(handle), READ_PAUSED);
}

void stream_resume(uv_stream_t *handle) {
  if (stream_of(handle)->reading == READ_PAUSED)
    begin_reading(stream_of(handle));
}

static ssize_t read_into(const struct loop *loop, uv_stream_t *handle, const uv_buf_t *buffer) {
  return UNLIKELY(loop->chaos) ? loop->chaos->read(handle, buffer)
                               : stream_of(handle)->operations->read(handle, buffer);
}

/* Returns whether more may be waiting. */
static bool read_once(struct stream *stream) {
  struct loop *loop = handle_loop(stream);
  uv_stream_t *handle = stream_public(stream);
  uv_read_cb read_cb = stream->read_cb;
  uv_buf_t buffer = {0};
  CALL_INLINE(handle, "alloc", stream->alloc_cb,
              stream->alloc_cb(&stream->handle, SUGGESTED_SIZE, &buffer));
  if (!buffer.base || buffer.len == 0) {
    DISPATCH(loop, "read", read_cb, handle, UV_ENOBUFS, &buffer);
    return false;
  }

  /* alloc_cb may have stopped the stream, and then only gets its buffer back. */
  ssize_t size = stream_is_reading(stream) ? read_into(loop, handle, &buffer) : UV_EAGAIN;
  bool filled = size == (ssize_t)buffer.len;
  bool failed = size < 0 && size != UV_EAGAIN && size != UV_EOF;
  if (size > 0)
    attachments_notify(stream, STREAM_RECEIVED, (size_t)size);
  else if (size == UV_EOF)
    end_reading(stream, READ_STOPPED);
  else if (failed)
    handle_clear(stream, STREAM_READABLE | STREAM_WRITABLE);

  DISPATCH(loop, "read", read_cb, handle, size == UV_EAGAIN ? 0 : size, &buffer);
  if (failed)
    end_reading(stream, READ_STOPPED);
  return filled;
}

void stream_on_readable(uv_stream_t *handle) {
  for (int reads = 0; reads < READS_PER_EVENT; reads++)
    if (!stream_is_reading(handle) || !read_once(stream_of(handle)))
      break;
}
