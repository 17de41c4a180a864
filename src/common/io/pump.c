/* Pumping one stream into another. At most one chunk is under way; while it is, reading pauses. */
#include "base/memory.h"
#include "io/stream_extras.h"

enum {
  CHUNK_SIZE = 64 * 1024
};

/* It is the pump request's `extra` while under way, and outlives a pump whose source closes. */
struct chunk {
  union {
    uv_write_t write;
    uv_shutdown_t shutdown;
  };
  xuv_pump_t *pump; /* NULL if that has ended */
  char bytes[];
};

static struct request *state_of(xuv_pump_t *pump) {
  return request_of((uv_req_t *)pump);
}

static struct deferred *deferred_in(xuv_pump_t *pump) {
  _Static_assert(sizeof(struct deferred) <= sizeof pump->reserved_more, "it must fit");
  return (struct deferred *)pump->reserved_more;
}

void pump_finish(xuv_pump_t *pump) {
  struct loop *loop = handle_loop(pump->from);
  struct request *state = state_of(pump);
  deferred_cancel(deferred_in(pump));
  if (state->extra)
    ((struct chunk *)state->extra)->pump = NULL;
  uv_read_stop(pump->from);
  stream_of(pump->from)->extras->pump_out = NULL;
  stream_of(pump->to)->extras->pump_in = NULL;
  request_finish(loop, pump);
  if (pump->cb)
    DISPATCH(loop, "pump", pump->cb, pump, state->status);
}

static void end(xuv_pump_t *pump, int status) {
  if (!state_of(pump)->status)
    state_of(pump)->status = status;
  pump_finish(pump);
}

void pump_interrupt(xuv_pump_t *pump) {
  uv_read_stop(pump->from);
  state_of(pump)->status = UV_ECANCELED;
}

static int resume(xuv_pump_t *pump);

/* Frees the chunk, and returns its pump if that is still there. */
static xuv_pump_t *retire(struct chunk *chunk) {
  xuv_pump_t *pump = chunk->pump;
  memory_free(chunk);
  if (pump)
    state_of(pump)->extra = NULL;
  return pump;
}

static void on_written(uv_write_t *write, int status) {
  xuv_pump_t *pump = retire(CONTAINER_OF(write, struct chunk, write));
  if (!pump)
    return;
  if (!status)
    status = state_of(pump)->status ? state_of(pump)->status : resume(pump);
  if (status)
    end(pump, status);
}

/* A pipe or terminal cannot be shut down: its reader learns of the end when it is closed. */
static void on_shut_down(uv_shutdown_t *shutdown, int status) {
  xuv_pump_t *pump = retire(CONTAINER_OF(shutdown, struct chunk, shutdown));
  if (pump)
    end(pump, status == UV_ENOTSOCK ? 0 : status);
}

static void on_alloc(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  (void)handle;
  (void)suggested;
  struct chunk *chunk = memory_allocate(sizeof *chunk + CHUNK_SIZE);
  if (chunk)
    *buffer = uv_buf_init(chunk->bytes, CHUNK_SIZE);
}

/* Returns TRANSPORT_PENDING if the chunk is now under way. */
static int forward(xuv_pump_t *pump, struct chunk *chunk, size_t size) {
  uv_buf_t rest = uv_buf_init(chunk->bytes, (unsigned)size);
  pump->bytes += size;
  int sent = uv_try_write(pump->to, &rest, 1);
  if (sent == (int)size || (sent < 0 && sent != UV_EAGAIN))
    return SMALLER(sent, 0);
  if (sent > 0)
    rest = uv_buf_init(chunk->bytes + sent, (unsigned)(size - (size_t)sent));
  int error = uv_write(&chunk->write, pump->to, &rest, 1, on_written);
  return error ? error : TRANSPORT_PENDING;
}

static void on_read(uv_stream_t *from, ssize_t size, const uv_buf_t *buffer) {
  xuv_pump_t *pump = stream_of(from)->extras->pump_out;
  if (!buffer->base) {
    end(pump, UV_ENOMEM);
    return;
  }
  struct chunk *chunk = CONTAINER_OF(buffer->base, struct chunk, bytes);
  int status = size > 0 ? forward(pump, chunk, (size_t)size) : (int)size;
  if (size == UV_EOF) {
    status = uv_shutdown(&chunk->shutdown, pump->to, on_shut_down);
    status = status ? status : TRANSPORT_PENDING;
  }
  if (status == TRANSPORT_PENDING) {
    chunk->pump = pump;
    state_of(pump)->extra = chunk;
    uv_read_stop(from);
    return;
  }
  memory_free(chunk);
  if (status)
    end(pump, status);
}

static int resume(xuv_pump_t *pump) {
  return uv_read_start(pump->from, on_alloc, on_read);
}

int xuv_pump(xuv_pump_t *req, uv_stream_t *from, uv_stream_t *to, xuv_pump_cb cb) {
  if (from->loop != to->loop || handle_is_closing(from) || handle_is_closing(to))
    return UV_EINVAL;
  struct stream_extras *source = stream_extras_for(stream_of(from));
  struct stream_extras *sink = stream_extras_for(stream_of(to));
  if (!source || !sink)
    return UV_ENOMEM;
  if (source->pump_out || sink->pump_in || handle_has(from, STREAM_READING))
    return UV_EBUSY;
  int error = uv_is_writable(to) ? request_check(handle_loop(from), req) : UV_EPIPE;
  if (!error)
    error = uv_read_start(from, on_alloc, on_read);
  if (error)
    return error;
  request_start(handle_loop(from), req, UV_REQ);
  state_of(req)->extra = NULL;
  state_of(req)->status = 0;
  req->from = from;
  req->to = to;
  req->bytes = 0;
  req->cb = cb;
  deferred_init(deferred_in(req));
  source->pump_out = sink->pump_in = req;
  return 0;
}

static void on_cancelled(struct deferred *deferred) {
  pump_finish(CONTAINER_OF(deferred, xuv_pump_t, reserved_more));
}

int xuv_pump_cancel(xuv_pump_t *req) {
  const struct chunk *chunk = state_of(req)->extra;
  if (state_of(req)->status || (chunk && chunk->shutdown.type == UV_SHUTDOWN))
    return UV_EBUSY;
  pump_interrupt(req);
  if (!chunk)
    deferred_queue(&handle_loop(req->from)->pending, deferred_in(req), on_cancelled);
  return 0;
}
