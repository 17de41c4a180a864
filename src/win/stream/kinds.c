/* The calls that choose among TCP, pipes and the console. */
#include "seam/provider.h"
#include "transport.h"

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

void transport_abort_connect(uv_stream_t *stream) {
  if (stream->type == UV_TCP)
    wintcp_close_socket(stream);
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
