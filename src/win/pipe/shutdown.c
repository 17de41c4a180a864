/* Shutting down a pipe. It cannot be half closed, so the peer learns of the end only when the
 * handle is closed. That is done at once if there is nothing to read from it. Otherwise it is done
 * when the peer has read everything and has then left a reader waiting for a while. */
#include "fs/file.h"
#include "pipe/state.h"

enum {
  QUIET_MS = 50
};

static void end(struct winpipe *pipe) {
  pipe->ending = ENDING_DONE;
  pipe_disconnect(pipe);
}

static void on_quiet(uv_timer_t *timer) {
  struct winpipe *pipe = timer->data;
  DWORD available = 0;
  if (!stream_is_reading(pipe))
    return;
  helper_interrupt(pipe->reader);
  if (!PeekNamedPipe(pipe_handle(pipe), NULL, 0, NULL, &available, NULL) || available == 0)
    end(pipe); /* and the read that this cancels reports it */
}

static BOOL flush(struct operation *write, DWORD *size) {
  *size = 0;
  return FlushFileBuffers(pipe_handle(CONTAINER_OF(write, struct winpipe, write)));
}

static void on_flushed(struct operation *write) {
  struct winpipe *pipe = CONTAINER_OF(write, struct winpipe, write);
  helper_stop(&pipe->writer);
  pipe->ending = ENDING_FLUSHED;
  pipe_resume_reading(pipe);
  transport_operation_ended(pipe_stream(pipe));
}

void pipe_linger(struct winpipe *pipe) {
  if (pipe->ending == ENDING_ASKED && !pipe->write.pending) {
    helper_interrupt(pipe->reader);
    pipe_begin(pipe, &pipe->write, on_flushed, ROUTE_PORT);
    helper_run(&pipe->writer, &pipe->write, flush);
  } else if (pipe->ending == ENDING_FLUSHED && pipe_start_timer(pipe, on_quiet, QUIET_MS) != 0) {
    end(pipe);
  }
}

int winpipe_shutdown(uv_stream_t *stream) {
  struct winpipe *pipe = pipe_of(stream);
  if (!stream_has_descriptor(&pipe->stream))
    return UV_ENOTCONN;
  if (file_is_standard(pipe->file))
    return SHUTDOWN_NOT_SENT; /* these are never closed */
  pipe->ending = ENDING_ASKED;
  if (uv_is_readable(stream))
    pipe_resume_reading(pipe);
  else
    end(pipe);
  return uv_is_readable(stream) && stream_of(stream)->reading == READ_STOPPED ? SHUTDOWN_NOT_SENT
                                                                              : 0;
}
