/* A stream's state machine. Each call and each event changes the state, and then leaves the rest
 * to stream_advance(), which alone orders connecting, writing, reporting and shutting down. */
#include "io/attachment.h"
#include "io/descriptor.h"
#include "io/write.h"

void stream_init(uv_loop_t *loop, uv_stream_t *handle, const struct handle_kind *kind) {
  struct stream *stream = stream_of(handle);
  handle_init(loop, stream, kind);
  stream->write_queue_size = 0;
  stream->alloc_cb = NULL;
  stream->read_cb = NULL;
  stream->connect = NULL;
  stream->shutdown = NULL;
  stream->role = ROLE_UNCONNECTED;
  stream->reading = READ_STOPPED;
  stream->writing = WRITE_READY;
  stream->attachments = NULL;
  stream->writes = (struct request_queue){0};
  deferred_init(&stream->deferred);
}

void stream_allow(void *any, int directions) {
  struct stream *stream = stream_of(any);
  handle_clear(stream, STREAM_WAS_RESET);
  handle_set(stream, directions & UV_READABLE ? STREAM_READABLE : 0);
  handle_set(stream, directions & UV_WRITABLE ? STREAM_WRITABLE : 0);
  if (stream->writing == WRITE_SHUT && !stream->shutdown)
    stream->writing = WRITE_READY;
}

void stream_open(void *any, int directions) {
  stream_allow(any, directions);
  if (stream_of(any)->role == ROLE_UNCONNECTED)
    stream_of(any)->role = ROLE_OPEN;
}

int uv_is_readable(const uv_stream_t *handle) {
  return handle_has(handle, STREAM_READABLE);
}

int uv_is_writable(const uv_stream_t *handle) {
  return handle_has(handle, STREAM_WRITABLE);
}

/* What is due */

static bool connect_is_due(const struct stream *stream) {
  return stream_is_connecting(stream) &&
         request_of((uv_req_t *)stream->connect)->status != RESULT_PENDING;
}

static bool may_send(const struct stream *stream) {
  return (stream->writing == WRITE_READY || stream->writing == WRITE_BROKEN) &&
         !stream_is_connecting(stream);
}

static bool sending_is_due(const struct stream *stream) {
  return stream->writes.unsent && may_send(stream);
}

static bool shutdown_is_due(const struct stream *stream) {
  return stream->shutdown && !stream->writes.first &&
         (may_send(stream) || stream->writing == WRITE_SHUT);
}

/* The shutdown is still unsent, and a newer connect has made the stream writable again. */
static bool shutdown_is_stale(const struct stream *stream) {
  return stream->shutdown && stream_is_connecting(stream) && handle_has(stream, STREAM_WRITABLE) &&
         (stream->writing == WRITE_READY || stream->writing == WRITE_CORKED);
}

static void check_invariants(const struct stream *stream) {
  (void)stream;
  assert(!stream_is_connecting(stream) || stream->connect);
  assert(stream->reading == READ_STOPPED || (stream->read_cb && !stream_is_listening(stream)));
  assert(handle_is_closing(stream) ||
         handle_is_active(stream) == (stream_is_reading(stream) || stream_is_listening(stream)));
  assert(stream->writes.first || !stream->writes.unsent);
  assert(stream->writing != WRITE_LENT || stream->writes.unsent);
  assert(stream->writing != WRITE_SHUTTING_DOWN || (stream->shutdown && !stream->writes.first));
  assert(!stream->writes.unsent || stream->writes.unsent->status == RESULT_PENDING);
}

/* Moving on */

static void run_deferred(struct deferred *deferred) {
  stream_advance(CONTAINER_OF(deferred, struct stream, deferred));
}

static void release_cork(struct stream *stream) {
  if (stream->writing == WRITE_CORKED)
    stream->writing = WRITE_READY;
}

static void run_at_end_of_iteration(struct deferred *deferred) {
  struct stream *stream = CONTAINER_OF(deferred, struct stream, deferred);
  release_cork(stream);
  stream_send_now(stream);
}

void stream_schedule(struct stream *stream) {
  struct loop *loop = handle_loop(stream);
  check_invariants(stream);
  if (handle_is_closing(stream))
    return;
  if (stream->writes.first != stream->writes.unsent || sending_is_due(stream) ||
      shutdown_is_due(stream) || connect_is_due(stream))
    deferred_queue(&loop->pending, &stream->deferred, run_deferred);
  else if (stream->writing == WRITE_CORKED)
    deferred_queue(&loop->trailing, &stream->deferred, run_at_end_of_iteration);
}

void stream_send_now(struct stream *stream) {
  if (sending_is_due(stream))
    writes_send(stream);
  stream_schedule(stream);
}

static void settle_shutdown(struct stream *stream, int status) {
  request_of((uv_req_t *)stream->shutdown)->status = status;
  stream->writing = WRITE_SHUT;
}

static void send_shutdown(struct stream *stream) {
  int status = handle_is_closing(stream) ? UV_ECANCELED
                                         : stream->operations->shutdown(stream_public(stream));
  if (status == RESULT_PENDING)
    stream->writing = WRITE_SHUTTING_DOWN;
  else if (status == UV_EAGAIN)
    stream->writing = WRITE_WAITING;
  else
    settle_shutdown(stream, status);
}

static void report_shutdown(struct stream *stream) {
  struct loop *loop = handle_loop(stream);
  uv_shutdown_t *req = stream->shutdown;
  stream->shutdown = NULL;
  request_finish(loop, req);
  if (req->cb)
    DISPATCH(loop, "shutdown", req->cb, req, SMALLER(request_of((uv_req_t *)req)->status, 0));
}

static void advance_shutdown(struct stream *stream) {
  if (stream->writing != WRITE_SHUT)
    send_shutdown(stream);
  if (stream->writing != WRITE_SHUT)
    return;
  if (uv_is_writable(stream_public(stream))) /* it has begun to connect again */
    stream->writing = WRITE_READY;
  report_shutdown(stream);
}

static void cancel_shutdown(struct stream *stream) {
  request_of((uv_req_t *)stream->shutdown)->status = UV_ECANCELED;
  report_shutdown(stream);
}

/* Returns whether the writes that waited for the connection have ended with it. As in libuv, a
 * failure also ends those that its callback makes, unless they are for a new connect by name. */
static bool advance_connect(struct stream *stream) {
  if (request_of((uv_req_t *)stream->connect)->status)
    writes_fail(stream, UV_ECANCELED);
  int status = connect_finish(stream);
  if (handle_is_closing(stream))
    return handle_has(stream, HANDLE_CLOSED);
  if (status && !stream_awaits_socket(stream))
    writes_fail(stream, UV_ECANCELED);
  return status != 0;
}

void stream_advance(struct stream *stream) {
  bool ends_connect = connect_is_due(stream);
  bool may_report = !ends_connect || advance_connect(stream);
  if (sending_is_due(stream) && !handle_is_closing(stream))
    writes_send(stream);
  if (may_report)
    writes_report(stream);
  if (may_report && shutdown_is_due(stream))
    advance_shutdown(stream);
  else if (may_report && ends_connect && shutdown_is_stale(stream))
    cancel_shutdown(stream);
  stream_schedule(stream);
}

/* Events */

void stream_on_writable(uv_stream_t *handle) {
  struct stream *stream = stream_of(handle);
  if (stream->writing == WRITE_WAITING)
    stream->writing = WRITE_READY;
  if (!handle_is_closing(stream))
    stream_advance(stream);
}

void stream_on_written(uv_stream_t *handle, ssize_t result) {
  writes_take_back(stream_of(handle), result);
  stream_on_writable(handle);
}

void stream_on_shutdown(uv_stream_t *handle, int status) {
  assert(stream_of(handle)->writing == WRITE_SHUTTING_DOWN);
  settle_shutdown(stream_of(handle), status);
  stream_on_writable(handle);
}

/* Calls */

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
  if (!stream->writes.unsent)
    attachments_notify(stream, STREAM_WRITE_BEGAN, 0);
  stream_schedule(stream);
  return 0;
}

int uv_stream_set_blocking(uv_stream_t *handle, int blocking) {
  const struct stream_operations *operations = stream_of(handle)->operations;
  int error = operations->set_blocking ? operations->set_blocking(handle, blocking) : UV_EINVAL;
  if (!error)
    handle_set_to(handle, STREAM_BLOCKING_WRITES, blocking);
  return error;
}

int xuv_stream_set_cork(uv_stream_t *handle, int on) {
  struct stream *stream = stream_of(handle);
  if (handle_is_closing(stream))
    return UV_EINVAL;
  handle_set_to(stream, STREAM_CORK, on);
  if (!on && stream->writing == WRITE_CORKED) {
    deferred_cancel(&stream->deferred);
    release_cork(stream);
    stream_send_now(stream);
  }
  return 0;
}

void stream_close(uv_handle_t *any) {
  uv_stream_t *handle = (uv_stream_t *)any;
  struct stream *stream = stream_of(handle);
  if (stream->writing == WRITE_CORKED) { /* without the cork these would have left by now */
    release_cork(stream);
    stream_send_now(stream);
  }
  uv_read_stop(handle);
  handle_stop(stream);
  handle_clear(stream, STREAM_READABLE | STREAM_WRITABLE);
  deferred_cancel(&stream->deferred);
  attachments_notify(stream, STREAM_CLOSING, 0);
  stream->operations->close(handle);
}

void stream_finish_close(uv_handle_t *handle) {
  struct stream *stream = stream_of((uv_stream_t *)handle);
  assert(stream->writing != WRITE_LENT && stream->writing != WRITE_SHUTTING_DOWN);
  if (stream_is_connecting(stream))
    request_of((uv_req_t *)stream->connect)->status = UV_ECANCELED;
  if (stream->writing != WRITE_SHUT)
    stream->writing = WRITE_READY;
  writes_fail(stream, UV_ECANCELED);
  stream_advance(stream);
  assert(!stream->writes.first && !stream->shutdown && stream->write_queue_size == 0);
  for (struct attachment *attachment; (attachment = stream->attachments);) {
    stream->attachments = attachment->next;
    attachment->notify(attachment, STREAM_CLOSED, 0);
  }
}

void stream_describe(const uv_handle_t *handle, struct description *description) {
  const struct stream *stream = stream_of((const uv_stream_t *)handle);
  bool listens = stream_is_listening(stream);
  description->callback =
      listens ? (any_function)stream->connection_cb : (any_function)stream->read_cb;
  description_add(description, listens ? "listening on" : "reading");
  descriptor_describe(description, handle, NULL);
}
