/* A stream's life: connecting, listening, shutting down and closing. */
#include "io/stream.h"

#include "base/memory.h"
#include "io/udp.h"

void stream_init(uv_loop_t *loop, uv_stream_t *handle, uv_handle_type type) {
  struct stream *stream = stream_of(handle);
  handle_init(loop, stream, type);
  stream->write_queue_size = 0;
  stream->alloc_cb = NULL;
  stream->read_cb = NULL;
  stream->connect = NULL;
  stream->shutdown = NULL;
  stream->writes = (struct request_queue){0};
  stream->extras = NULL;
  deferred_init(&stream->deferred);
  transport_init(handle);
}

int uv_is_readable(const uv_stream_t *handle) {
  return handle_has(handle, STREAM_READABLE);
}

int uv_is_writable(const uv_stream_t *handle) {
  return handle_has(handle, STREAM_WRITABLE);
}

int uv_stream_set_blocking(uv_stream_t *handle, int blocking) {
  int error = transport_set_blocking(handle, blocking);
  if (!error)
    handle_set_to(handle, STREAM_BLOCKING_WRITES, blocking);
  return error;
}

static void run_deferred(struct deferred *deferred) {
  struct stream *stream = CONTAINER_OF(deferred, struct stream, deferred);
  if (handle_has(stream, STREAM_CONNECTING) && request_of((uv_req_t *)stream->connect)->status) {
    stream_on_connected(stream_public(stream), 0);
    return;
  }
  if (stream->writes.unsent && !handle_has(stream, STREAM_CORKED))
    stream_flush(stream);
  stream_report_writes(stream);
  stream_shut_down_if_drained(stream);
  if (UNLIKELY(handle_has(stream, STREAM_CORKED)) && stream->writes.unsent)
    stream_defer_flush(stream);
}

void stream_defer(struct stream *stream) {
  if (!handle_is_closing(stream))
    deferred_queue(&handle_loop(stream)->pending, &stream->deferred, run_deferred);
}

static void run_flush(struct deferred *deferred) {
  struct stream *stream = CONTAINER_OF(deferred, struct stream, deferred);
  stream_flush(stream);
  stream_defer(stream);
}

void stream_defer_flush(struct stream *stream) {
  if (!handle_has(stream, HANDLE_CLOSING | STREAM_CONNECTING | STREAM_WRITE_WAITING))
    deferred_queue(&handle_loop(stream)->trailing, &stream->deferred, run_flush);
}

void stream_connect_start(struct stream *stream, uv_connect_t *req, uv_connect_cb cb, int status) {
  request_start(handle_loop(stream), req, UV_CONNECT);
  request_of((uv_req_t *)req)->status = status;
  request_of((uv_req_t *)req)->extra = NULL;
  req->cb = cb;
  req->handle = stream_public(stream);
  stream->connect = req;
  handle_set(stream, STREAM_CONNECTING);
  if (status)
    stream_defer(stream);
}

void stream_connect_finish(struct stream *stream, int status) {
  struct loop *loop = handle_loop(stream);
  uv_connect_t *req = stream->connect;
  stream->connect = NULL;
  handle_clear(stream, STREAM_CONNECTING);
  if (stream->extras)
    stream_extras_on_connect_end(stream);
  memory_free(request_of((uv_req_t *)req)->extra);
  request_finish(loop, req);
  if (req->cb)
    DISPATCH(loop, "connect", req->cb, req, status);
}

void stream_on_connected(uv_stream_t *handle, int status) {
  struct stream *stream = stream_of(handle);
  int earlier = request_of((uv_req_t *)stream->connect)->status;
  if (earlier)
    status = earlier;
  stream_connect_finish(stream, status);
  if (handle_is_closing(stream))
    return;
  if (status) {
    stream_fail_writes(stream, UV_ECANCELED);
    stream_report_writes(stream);
  } else if (!handle_has(stream, STREAM_CORKED)) {
    stream_flush(stream);
  }
  if (stream->writes.first || stream->shutdown)
    stream_defer(stream);
}

int uv_listen(uv_stream_t *handle, int backlog, uv_connection_cb cb) {
  struct stream *stream = stream_of(handle);
  if (handle_has(stream, HANDLE_CLOSING | STREAM_CONNECTING))
    return UV_EINVAL;
  int error = UV_EINVAL;
  if (handle->type == UV_TCP)
    error = tcp_prepare_listen((uv_tcp_t *)handle);
  else if (handle->type == UV_NAMED_PIPE && !stream_is_ipc(handle))
    error = 0;
  if (!error)
    error = transport_listen(handle, backlog);
  if (error)
    return error;
  stream->connection_cb = cb;
  handle_set(stream, STREAM_LISTENING | STREAM_BOUND);
  handle_start(stream);
  return 0;
}

void stream_on_connection(uv_stream_t *handle) {
  if (stream_of(handle)->connection_cb)
    DISPATCH(handle_loop(handle), "connection", stream_of(handle)->connection_cb, handle, 0);
}

int uv_accept(uv_stream_t *server, uv_stream_t *client) {
  bool can_receive = client->type == UV_TCP || client->type == UV_NAMED_PIPE ||
                     (client->type == UV_UDP && stream_is_ipc(server));
  if (!can_receive || handle_is_closing(client) || client->loop != server->loop)
    return UV_EINVAL;
  int error = transport_accept(server, (uv_handle_t *)client);
  if (error)
    return error;
  if (client->type == UV_UDP) {
    udp_accepted((uv_udp_t *)client);
    return 0;
  }
  handle_set(client, STREAM_READABLE | STREAM_WRITABLE | STREAM_BOUND);
  if (client->type == UV_TCP)
    (void)tcp_apply_options((uv_tcp_t *)client); /* a client that has gone is told by its reads */
  return 0;
}

int uv_shutdown(uv_shutdown_t *req, uv_stream_t *handle, uv_shutdown_cb cb) {
  struct stream *stream = stream_of(handle);
  int error = request_check(handle_loop(stream), req);
  if (error)
    return error;
  if (!uv_is_writable(handle) || stream->shutdown || handle_is_closing(stream))
    return UV_ENOTCONN;
  request_start(handle_loop(stream), req, UV_SHUTDOWN);
  req->handle = handle;
  req->cb = cb;
  stream->shutdown = req;
  handle_clear(stream, STREAM_WRITABLE);
  stream_defer(stream);
  return 0;
}

void stream_on_shutdown(uv_stream_t *handle, int status) {
  struct loop *loop = handle_loop(handle);
  uv_shutdown_t *req = stream_of(handle)->shutdown;
  stream_of(handle)->shutdown = NULL;
  handle_clear(handle, STREAM_SHUTDOWN_SENT);
  request_finish(loop, req);
  if (req->cb)
    DISPATCH(loop, "shutdown", req->cb, req, status);
}

void stream_shut_down_if_drained(struct stream *stream) {
  if (!stream->shutdown || stream->writes.first ||
      handle_has(stream, STREAM_CONNECTING | STREAM_SHUTDOWN_SENT))
    return;
  int status = handle_is_closing(stream) ? UV_ECANCELED : transport_shutdown(stream_public(stream));
  if (status == TRANSPORT_PENDING)
    handle_set(stream, STREAM_SHUTDOWN_SENT);
  else
    stream_on_shutdown(stream_public(stream), status);
}

void stream_close(uv_stream_t *handle) {
  struct stream *stream = stream_of(handle);
  if (handle_has(stream, STREAM_CORKED))
    stream_flush(stream); /* without the cork these would have left by now */
  uv_read_stop(handle);
  handle_stop(stream);
  handle_clear(stream, STREAM_READABLE | STREAM_WRITABLE | STREAM_LISTENING);
  deferred_cancel(&stream->deferred);
  if (stream->extras)
    stream_extras_close(stream);
  transport_close(handle);
}

void stream_finish_close(uv_stream_t *handle) {
  struct stream *stream = stream_of(handle);
  if (handle_has(stream, STREAM_CONNECTING))
    stream_connect_finish(stream, UV_ECANCELED);
  stream_fail_writes(stream, UV_ECANCELED);
  stream_report_writes(stream);
  if (stream->shutdown)
    stream_on_shutdown(handle, UV_ECANCELED);
  if (stream->extras)
    stream_extras_finish_close(stream);
}
