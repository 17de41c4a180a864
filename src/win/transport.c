/* Passes each transport call to TCP, a pipe or the console. */
#include "transport.h"

void transport_init(uv_stream_t *stream) {
  *transport_of(stream) = (struct transport){.handle = INVALID_HANDLE_VALUE};
  if (stream->type == UV_NAMED_PIPE)
    winpipe_init(stream);
}

int transport_fd(const struct transport *transport, uv_os_fd_t *fd) {
  if (transport->handle == INVALID_HANDLE_VALUE)
    return UV_EBADF;
  *fd = transport->handle;
  return 0;
}

void transport_operation_began(uv_stream_t *stream) {
  transport_of(stream)->operations++;
}

void transport_operation_ended(uv_stream_t *stream) {
  if (--transport_of(stream)->operations == 0)
    handle_release(stream);
}

void transport_close(uv_stream_t *stream) {
  if (stream->type == UV_TCP)
    wintcp_close(stream);
  else if (stream->type == UV_NAMED_PIPE)
    winpipe_close(stream);
  else
    console_close(stream);
  transport_of(stream)->handle = INVALID_HANDLE_VALUE;
  if (transport_of(stream)->operations > 0)
    handle_hold(stream);
}

void transport_read_arm(uv_stream_t *stream) {
  if (stream->type == UV_TCP)
    wintcp_read_arm(stream);
  else if (stream->type == UV_NAMED_PIPE)
    winpipe_read_arm(stream);
  else
    console_read_arm(stream);
}

/* A socket's read takes no bytes, so it can be left to complete unheard. */
void transport_read_disarm(uv_stream_t *stream) {
  if (stream->type == UV_NAMED_PIPE)
    winpipe_read_disarm(stream);
  else if (stream->type == UV_TTY)
    console_read_disarm(stream);
}

ssize_t transport_read(uv_stream_t *stream, const uv_buf_t *buffer) {
  switch (stream->type) {
  case UV_TCP: return wintcp_read(stream, buffer);
  case UV_NAMED_PIPE: return winpipe_read(stream, buffer);
  default: return console_read(stream, buffer);
  }
}

ssize_t transport_try_write(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                            uv_stream_t *passenger) {
  if (passenger && !stream_is_ipc(stream))
    return UV_EAGAIN;
  switch (stream->type) {
  case UV_TCP: return wintcp_try_write(stream, buffers, count);
  case UV_NAMED_PIPE: return winpipe_try_write(stream, buffers, count, passenger);
  default: return console_write(stream, buffers, count);
  }
}

ssize_t transport_write(uv_stream_t *stream, const uv_buf_t *buffers, unsigned count,
                        uv_stream_t *passenger) {
  switch (stream->type) {
  case UV_TCP: return wintcp_write(stream, buffers, count);
  case UV_NAMED_PIPE: return winpipe_write(stream, buffers, count, passenger);
  default: return console_write(stream, buffers, count);
  }
}

ssize_t transport_write_file(uv_stream_t *stream, uv_file file, int64_t offset, size_t size) {
  return stream->type == UV_TCP ? wintcp_write_file(stream, file, offset, size) : UV_ENOTSUP;
}

int transport_shutdown(uv_stream_t *stream) {
  switch (stream->type) {
  case UV_TCP: return wintcp_shutdown(stream);
  case UV_NAMED_PIPE: return winpipe_shutdown(stream);
  default: return 0;
  }
}

/* A pipe's writes look at STREAM_BLOCKING_WRITES themselves. */
int transport_set_blocking(uv_stream_t *stream, bool blocking) {
  (void)blocking;
  return stream->type == UV_NAMED_PIPE ? 0 : UV_EINVAL;
}

void transport_abort_connect(uv_stream_t *stream) {
  if (stream->type == UV_TCP)
    wintcp_close(stream);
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
