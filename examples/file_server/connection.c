/* The life of a connection: requests are answered one at a time, in order, and reading pauses
 * while the input buffer is full. */

#include "server.h"

#include <string.h>

enum {
  MAX_DRAIN_MS = 2000
};

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer);

void connection_stop(struct connection *connection) {
  if (connection->state != REPLYING)
    connection_close(connection);
}

static void lend_input(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  struct connection *connection = handle->data;
  size_t used = connection->input_size;
  (void)suggested;
  *buffer = uv_buf_init(connection->input + used, (unsigned)(sizeof connection->input - used));
}

static void discard_input(struct connection *connection, size_t size) {
  connection->input_size -= size;
  memmove(connection->input, connection->input + size, connection->input_size);
  if (connection->paused && size > 0) {
    connection->paused = false;
    if (uv_read_start(connection->stream, lend_input, on_read) < 0)
      connection_close(connection);
  }
}

static void answer_next_request(struct connection *connection) {
  struct http_request *request = &connection->request;
  enum http_status status = http_parse(connection->input, connection->input_size, request);
  if (status == HTTP_INCOMPLETE) {
    connection->state = WAITING;
    if (connection->input_ended)
      connection_close(connection);
    return;
  }
  connection->state = REPLYING;
  lifetime_hold(connection);
  discard_input(connection, request->size);
  reply_start(connection, status);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  struct connection *connection = stream->data;
  (void)buffer;
  if (size < 0 && (size != UV_EOF || connection->state == DRAINING)) {
    connection_close(connection);
    return;
  }
  if (size == UV_EOF)
    connection->input_ended = true;
  else if (connection->state != DRAINING)
    connection->input_size += (size_t)size;
  if (connection->input_size == sizeof connection->input) {
    connection->paused = true;
    uv_read_stop(stream);
  }
  if (connection->state == WAITING)
    answer_next_request(connection);
}

static void on_shutdown(uv_shutdown_t *request, int status) {
  if (status < 0)
    connection_close(request->handle->data);
}

static void drain(struct connection *connection) {
  connection->state = DRAINING;
  lifetime_limit(connection, MAX_DRAIN_MS);
  discard_input(connection, connection->input_size);
  if (connection->input_ended ||
      uv_shutdown(&connection->shutdown, connection->stream, on_shutdown) < 0)
    connection_close(connection);
}

void connection_reply_done(struct connection *connection) {
  bool is_closing = uv_is_closing((uv_handle_t *)connection->stream);
  lifetime_release(connection);
  if (is_closing)
    return;
  lifetime_limit(connection, connection->server->idle_ms);
  if (connection->request.keep_alive && !connection->server->stopping)
    answer_next_request(connection);
  else
    drain(connection);
}

void connection_start(struct connection *connection, int error) {
  connection->server = connection->socket.loop->data;
  connection->stream = (uv_stream_t *)&connection->socket;
  if (error == 0)
    error = wire_open(connection);
  if (lifetime_start(connection) < 0 || error < 0 || connection->server->stopping ||
      uv_tcp_nodelay(&connection->socket, 1) < 0 ||
      uv_read_start(connection->stream, lend_input, on_read) < 0)
    connection_close(connection);
  else
    lifetime_limit(connection, connection->server->idle_ms);
}
