/* The process at the other end of a named pipe. */
#include "pipe/state.h"

int transport_pipe_credentials(const uv_pipe_t *handle, xuv_credentials_t *peer) {
  struct winpipe *pipe = winpipe_of(handle);
  if (pipe_server_of(pipe))
    return UV_ENOTCONN;
  if (pipe->synchronous && pipe->write.pending)
    return UV_EBUSY;
  helper_interrupt(pipe->reader);
  if (GetFileType(pipe_handle(pipe)) != FILE_TYPE_PIPE)
    return UV_ENOTSOCK;
  ULONG process;
  if (!(pipe_is_server_end(pipe) ? GetNamedPipeClientProcessId(pipe_handle(pipe), &process)
                                 : GetNamedPipeServerProcessId(pipe_handle(pipe), &process)))
    return win_last_error();
  peer->pid = process;
  return 0;
}
