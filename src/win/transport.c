/* What TCP, pipes and the console share. */
#include "transport.h"

int transport_descriptor(const uv_stream_t *stream, uv_os_fd_t *fd) {
  if (transport_of(stream)->handle == INVALID_HANDLE_VALUE)
    return UV_EBADF;
  *fd = transport_of(stream)->handle;
  return 0;
}

void transport_operation_began(uv_stream_t *stream) {
  transport_of(stream)->operations++;
}

void transport_operation_ended(uv_stream_t *stream) {
  if (--transport_of(stream)->operations == 0)
    handle_release(stream);
}

void transport_closed(uv_stream_t *stream) {
  transport_of(stream)->handle = INVALID_HANDLE_VALUE;
  if (transport_of(stream)->operations > 0)
    handle_hold(stream);
}
