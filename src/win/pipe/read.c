/* Reading a pipe. A read of no bytes waits for data, so an idle pipe pins no buffer, and after
 * uv_read_stop() the data is all still there for another process.
 *
 * An empty message ends such a read too, and stays in the pipe to end the next. So after a wait
 * that found nothing, the next asks for one byte, which removes the message. */
#include "pipe/state.h"

/* A read of bytes that were just there is slow only over a network, or if they have been taken. */
enum {
  READ_TIMEOUT_MS = 100
};

#define STATUS_PART_OF_MESSAGE ((NTSTATUS)0x80000005) /* STATUS_BUFFER_OVERFLOW */

static BOOL await_data(struct operation *read, DWORD *size) {
  struct winpipe *pipe = CONTAINER_OF(read, struct winpipe, read);
  return ReadFile(pipe_handle(pipe), &pipe->first_byte, pipe->found_nothing, size, NULL) ||
         GetLastError() == ERROR_MORE_DATA;
}

static void on_readable(struct operation *read) {
  struct winpipe *pipe = CONTAINER_OF(read, struct winpipe, read);
  int status = (NTSTATUS)read->overlapped.Internal == STATUS_PART_OF_MESSAGE ? 0 : read->status;
  if (status != UV_ECANCELED) {
    pipe->has_first_byte |= !status && read->size > 0;
    pipe->found_nothing = !status && !pipe->found_nothing; /* until a read shows otherwise */
    pipe->read_error = status;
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
  struct winpipe *pipe = pipe_of(stream);
  struct operation *read = &pipe->read;
  if (pipe->ending != ENDING_NONE)
    pipe_linger(pipe);
  if (read->pending || stream_is_connecting(stream) || (pipe->synchronous && pipe->write.pending))
    return;
  HANDLE handle = pipe_handle(pipe);
  if (handle == INVALID_HANDLE_VALUE || pipe->has_first_byte) {
    pipe_begin(pipe, read, on_readable, ROUTE_PORT);
    operation_finish(read, pipe->has_first_byte ? 0 : UV_EOF, 0);
  } else if (pipe->synchronous) {
    pipe_begin(pipe, read, on_readable, ROUTE_PORT);
    helper_run(&pipe->reader, read, await_data);
  } else if (pipe_begin(pipe, read, on_readable,
                        io_route(handle_loop(pipe), handle, &pipe->route))) {
    operation_issued(
        read, ReadFile(handle, &pipe->first_byte, pipe->found_nothing, NULL, &read->overlapped));
  }
}

void winpipe_read_disarm(uv_stream_t *stream) {
  struct winpipe *pipe = pipe_of(stream);
  if (pipe->synchronous)
    helper_interrupt(pipe->reader);
  else if (pipe->found_nothing && pipe_handle(pipe) != INVALID_HANDLE_VALUE)
    operation_cancel(&pipe->read, pipe_handle(pipe));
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
    if (WaitForSingleObject(pipe->event, READ_TIMEOUT_MS) == WAIT_TIMEOUT)
      CancelIoEx(handle, &overlapped);
    WaitForSingleObject(pipe->event, INFINITE);
  } else if (outcome != 0 && outcome != ERROR_MORE_DATA) {
    return FALSE;
  }
  return GetOverlappedResult(handle, &overlapped, size, FALSE);
}

static ssize_t read_available(struct winpipe *pipe, char *bytes, size_t size) {
  HANDLE handle = pipe_handle(pipe);
  int waiting_error = pipe->read_error;
  pipe->read_error = 0;
  if (handle == INVALID_HANDLE_VALUE)
    return UV_EOF;
  if (pipe->synchronous && pipe->write.pending)
    return UV_EAGAIN;
  DWORD available;
  if (!PeekNamedPipe(handle, NULL, 0, NULL, &available, NULL))
    return read_failure(win_last_error());
  if (available == 0)
    return waiting_error ? read_failure(waiting_error) : UV_EAGAIN;

  pipe->found_nothing = false;
  DWORD wanted = (DWORD)SMALLER(SMALLER(size, available), MAXLONG);
  DWORD taken = 0;
  BOOL succeeded = pipe->synchronous ? ReadFile(handle, bytes, wanted, &taken, NULL)
                                     : read_overlapped(pipe, bytes, wanted, &taken);
  if (!succeeded && GetLastError() != ERROR_MORE_DATA) /* which is a part of a message */
    return read_failure(win_last_error());
  return taken > 0 ? (ssize_t)taken : UV_EAGAIN;
}

ssize_t pipe_read_bytes(struct winpipe *pipe, char *bytes, size_t size) {
  if (pipe->read.pending && (pipe->synchronous || pipe->found_nothing))
    return UV_EAGAIN;
  if (!pipe->has_first_byte)
    return read_available(pipe, bytes, size);
  *bytes = pipe->first_byte;
  pipe->has_first_byte = pipe->found_nothing = false;
  ssize_t more = size > 1 ? read_available(pipe, bytes + 1, size - 1) : 0;
  return 1 + LARGER(more, 0);
}

ssize_t winpipe_read(uv_stream_t *stream, const uv_buf_t *buffer) {
  struct winpipe *pipe = pipe_of(stream);
  return pipe->ipc ? ipc_read(pipe, buffer) : pipe_read_bytes(pipe, buffer->base, buffer->len);
}
