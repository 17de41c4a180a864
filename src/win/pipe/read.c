/* Reading a pipe. A read of no bytes waits for data, so an idle pipe pins no buffer, and after
 * uv_read_stop() the data is all still there for another process. */
#include "pipe/state.h"

/* A read of bytes that were just there is slow only over a network, or if they have been taken. */
enum {
  PATIENCE_MS = 100
};

static BOOL await_data(struct operation *read, DWORD *size) {
  char nothing;
  return ReadFile(pipe_handle(CONTAINER_OF(read, struct winpipe, read)), &nothing, 0, size, NULL);
}

static void on_readable(struct loop *loop, struct operation *read) {
  (void)loop;
  struct winpipe *pipe = CONTAINER_OF(read, struct winpipe, read);
  if (read->status != UV_ECANCELED) {
    pipe->read_error = read->status;
    stream_on_readable(pipe_stream(pipe));
    pipe->read_error = 0;
  }
  pipe_resume_reading(pipe);
  transport_operation_ended(pipe_stream(pipe));
}

void pipe_resume_reading(struct winpipe *pipe) {
  if (stream_is_reading(pipe))
    winpipe_read_arm(pipe_stream(pipe));
}

void winpipe_read_arm(uv_stream_t *stream) {
  static char nothing;
  struct winpipe *pipe = pipe_of(stream);
  struct operation *read = &pipe->read;
  if (pipe->ending != ENDING_NONE)
    pipe_linger(pipe);
  if (read->pending || stream_is_connecting(stream) || (pipe->synchronous && pipe->write.pending))
    return;
  HANDLE handle = pipe_handle(pipe);
  if (handle == INVALID_HANDLE_VALUE) {
    pipe_begin(pipe, read, on_readable, ROUTE_PORT);
    operation_finish(read, UV_EOF, 0);
  } else if (pipe->synchronous) {
    pipe_begin(pipe, read, on_readable, ROUTE_PORT);
    helper_run(&pipe->reader, read, await_data);
  } else if (pipe_begin(pipe, read, on_readable,
                        io_route(handle_loop(pipe), handle, &pipe->route))) {
    operation_issued(read, ReadFile(handle, &nothing, 0, NULL, &read->overlapped));
  }
}

void winpipe_read_disarm(uv_stream_t *stream) {
  helper_interrupt(pipe_of(stream)->reader);
}

/* A server that disconnects its client has ended the stream too. */
static int read_failure(int error) {
  switch (error) {
  case UV_EPIPE: return UV_EOF;
  case UV_ECANCELED: return UV_EAGAIN;
  default: return error;
  }
}

static BOOL read_overlapped(struct winpipe *pipe, char *bytes, DWORD wanted, DWORD *size) {
  HANDLE handle = pipe_handle(pipe);
  OVERLAPPED overlapped;
  if (pipe_prepare_call(pipe, &overlapped) != 0)
    return FALSE;
  DWORD outcome = ReadFile(handle, bytes, wanted, NULL, &overlapped) ? 0 : GetLastError();
  if (outcome == ERROR_IO_PENDING) {
    if (WaitForSingleObject(pipe->event, PATIENCE_MS) == WAIT_TIMEOUT)
      CancelIoEx(handle, &overlapped);
    WaitForSingleObject(pipe->event, INFINITE);
  } else if (outcome != 0 && outcome != ERROR_MORE_DATA) {
    return FALSE;
  }
  return GetOverlappedResult(handle, &overlapped, size, FALSE);
}

ssize_t pipe_read_bytes(struct winpipe *pipe, char *bytes, size_t size) {
  HANDLE handle = pipe_handle(pipe);
  int waiting_error = pipe->read_error;
  pipe->read_error = 0;
  if (handle == INVALID_HANDLE_VALUE)
    return UV_EOF;
  if (pipe->synchronous && (pipe->read.pending || pipe->write.pending))
    return UV_EAGAIN;
  DWORD available;
  if (!PeekNamedPipe(handle, NULL, 0, NULL, &available, NULL))
    return read_failure(win_last_error());
  if (available == 0)
    return waiting_error ? read_failure(waiting_error) : UV_EAGAIN;

  DWORD wanted = (DWORD)SMALLER(SMALLER(size, available), MAXLONG);
  DWORD taken = 0;
  BOOL succeeded = pipe->synchronous ? ReadFile(handle, bytes, wanted, &taken, NULL)
                                     : read_overlapped(pipe, bytes, wanted, &taken);
  if (!succeeded && GetLastError() != ERROR_MORE_DATA) /* which is a part of a message */
    return read_failure(win_last_error());
  return taken > 0 ? (ssize_t)taken : UV_EAGAIN;
}

ssize_t winpipe_read(uv_stream_t *stream, const uv_buf_t *buffer) {
  struct winpipe *pipe = pipe_of(stream);
  return pipe->ipc ? ipc_read(pipe, buffer) : pipe_read_bytes(pipe, buffer->base, buffer->len);
}
