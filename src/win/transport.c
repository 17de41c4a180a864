/* What TCP, pipes and the console share, and the calls that choose among them. */
#include "transport.h"

#include "seam/provider.h"

const struct provider *provider_preferred(const struct loop *loop) {
  (void)loop;
  return NULL;
}

void transport_init(uv_stream_t *stream) {
  *transport_of(stream) = (struct transport){.handle = INVALID_HANDLE_VALUE};
  if (stream->type == UV_TCP)
    wintcp_init(stream);
  else if (stream->type == UV_NAMED_PIPE)
    winpipe_init(stream);
  else
    console_init(stream);
}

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

void transport_abort_connect(uv_stream_t *stream) {
  if (stream->type == UV_TCP)
    wintcp_abort_connect(stream);
  else
    winpipe_abort_connect(stream);
}

int transport_listen(uv_stream_t *stream, int backlog) {
  return stream->type == UV_TCP ? wintcp_listen(stream, backlog) : winpipe_listen(stream, backlog);
}

int transport_accept(uv_stream_t *server, uv_handle_t *client) {
  if (server->type == UV_NAMED_PIPE)
    return winpipe_accept(server, client);
  if (server->type != UV_TCP || client->type != UV_TCP)
    return UV_EINVAL;
  return wintcp_accept(server, (uv_stream_t *)client);
}
