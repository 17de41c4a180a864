/* Who is at the other end of a pipe handle. */
#include "io/stream.h"

int xuv_pipe_peer_credentials(const uv_pipe_t *handle, xuv_credentials_t *peer) {
  if (!handle || !peer || handle->type != UV_NAMED_PIPE)
    return UV_EINVAL;
  const struct stream *stream = stream_of((const uv_stream_t *)handle);
  if (stream_is_listening(stream) || stream_is_connecting(stream))
    return UV_ENOTCONN;
  if (!stream_has_descriptor(stream))
    return UV_EBADF;
  xuv_credentials_t found = {-1, -1, -1};
  int error = transport_pipe_credentials(handle, &found);
  if (found.pid == 0)
    found.pid = -1;
  if (!error)
    *peer = found;
  return error;
}
