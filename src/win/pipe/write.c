/* Writing to a pipe, which takes one buffer at a time and takes it whole. */
#include "base/memory.h"
#include "pipe/state.h"

/* Several buffers, and the frames of IPC, go through a copy. */
enum {
  LARGEST_COPY = 1024 * 1024
};

static void gather(char *to, const uv_buf_t *buffers, size_t size) {
  for (; size > 0; buffers++) {
    size_t part = SMALLER(size, buffers->len);
    if (part > 0)
      memcpy(to, buffers->base, part);
    to += part;
    size -= part;
  }
}

static int prepare(struct winpipe *pipe, const uv_buf_t *buffers, size_t total,
                   uv_stream_t *send_handle) {
  pipe->framing_size = pipe->ipc ? (DWORD)ipc_head_size(send_handle) : 0;
  /* Nothing shows how far a write has got, so for a timeout or a pump it is made in parts. */
  ULONG limit = pipe->stream.attachments ? PIPE_BUFFER_SIZE : MAXLONG;
  if (!pipe->ipc && (buffers->len == total || buffers->len >= SMALLER(limit, LARGEST_COPY))) {
    pipe->outgoing = buffers->base;
    pipe->outgoing_size = SMALLER(buffers->len, limit);
    return 0;
  }
  size_t size = SMALLER(total, SMALLER(limit, LARGEST_COPY));
  pipe->outgoing_size = pipe->framing_size + (DWORD)size;
  pipe->outgoing = pipe->copy = memory_allocate(pipe->outgoing_size);
  if (!pipe->copy)
    return UV_ENOMEM;
  gather(pipe->copy + pipe->framing_size, buffers, size);
  return pipe->ipc ? ipc_write_head(pipe, pipe->copy, send_handle, size) : 0;
}

/* Gives the write's result as the stream knows it. */
static ssize_t conclude(struct winpipe *pipe, int status, size_t size) {
  memory_free(pipe->copy);
  pipe->copy = NULL;
  if (status)
    return status == UV_EOF || status == UV_EAGAIN ? UV_EPIPE : status;
  return size == pipe->outgoing_size ? (ssize_t)(size - pipe->framing_size) : UV_EPIPE;
}

static void on_written(struct operation *write) {
  struct winpipe *pipe = CONTAINER_OF(write, struct winpipe, write);
  uv_stream_t *stream = pipe_stream(pipe);
  ssize_t result = conclude(pipe, write->status, write->size);
  if (result < 0 && handle_is_closing(pipe))
    result = UV_ECANCELED;
  else if (result == UV_ECANCELED && handle_has(pipe, STREAM_CANCEL_WAITS))
    result = (ssize_t)write->size;
  if (pipe->synchronous)
    stream_on_readable(stream); /* or a run of writes would keep the reads out */
  stream_on_written(stream, result);
  if (pipe->synchronous)
    pipe_resume_reading(pipe);
  transport_operation_ended(stream);
}

static BOOL write_and_wait(struct operation *write, DWORD *size) {
  struct winpipe *pipe = CONTAINER_OF(write, struct winpipe, write);
  return WriteFile(pipe_handle(pipe), pipe->outgoing, pipe->outgoing_size, size, NULL);
}

static ssize_t write_synchronous(struct winpipe *pipe) {
  if (handle_has(pipe, STREAM_BLOCKING_WRITES)) {
    DWORD size = 0;
    int status = write_and_wait(&pipe->write, &size) ? 0 : win_last_error();
    return conclude(pipe, status, size);
  }
  pipe_begin(pipe, &pipe->write, on_written, ROUTE_PORT);
  helper_run(&pipe->writer, &pipe->write, write_and_wait);
  return RESULT_PENDING;
}

/* It keeps away from the port, so that a write for which there is room is over on return. */
static ssize_t write_overlapped(struct winpipe *pipe) {
  HANDLE handle = pipe_handle(pipe);
  OVERLAPPED *overlapped = &pipe->write.overlapped;
  int status = pipe_prepare_call(pipe, overlapped);
  if (status)
    return conclude(pipe, status, 0);
  if (!WriteFile(handle, pipe->outgoing, pipe->outgoing_size, NULL, overlapped)) {
    if (GetLastError() != ERROR_IO_PENDING)
      return conclude(pipe, win_last_error(), 0);
    if (!handle_has(pipe, STREAM_BLOCKING_WRITES)) {
      if (operation_adopt(handle_loop(pipe), &pipe->write, on_written)) {
        pipe->event = NULL;
        transport_operation_began(pipe_stream(pipe));
        return RESULT_PENDING;
      }
      status = win_last_error();
      CancelIoEx(handle, overlapped);
    }
    WaitForSingleObject(pipe->event, INFINITE);
  }
  DWORD size = 0;
  if (GetOverlappedResult(handle, overlapped, &size, FALSE))
    return conclude(pipe, 0, size);
  return conclude(pipe, status ? status : win_last_error(), 0);
}

ssize_t winpipe_write(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                      uv_stream_t *send_handle) {
  struct winpipe *pipe = pipe_of(stream);
  size_t total = buffers_size(buffers, count);
  if (total == 0 && !send_handle)
    return 0; /* a reader could take an empty write for the end */
  helper_interrupt(pipe->reader);
  int error = prepare(pipe, buffers, total, send_handle);
  if (error)
    return conclude(pipe, error, 0);
  return pipe->synchronous ? write_synchronous(pipe) : write_overlapped(pipe);
}

/* A frame of IPC must go whole, and so must a copy that may hold the bytes of later writes. */
void winpipe_interrupt(uv_stream_t *stream) {
  struct winpipe *pipe = pipe_of(stream);
  if (pipe->ipc || (pipe->copy && handle_has(pipe, STREAM_CORK)))
    return;
  if (pipe->synchronous)
    helper_interrupt(pipe->writer);
  else
    operation_cancel(&pipe->write, pipe_handle(pipe));
}

/* Windows does not tell how much a pipe would take without waiting. */
ssize_t winpipe_try_write(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                          uv_stream_t *send_handle) {
  if (!handle_has(stream, STREAM_BLOCKING_WRITES) || pipe_of(stream)->write.pending ||
      (send_handle && !stream_is_ipc(stream)))
    return UV_EAGAIN;
  return winpipe_write(stream, buffers, count, send_handle);
}
