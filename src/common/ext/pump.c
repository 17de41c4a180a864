/* Pumping one stream into another. At most one chunk is under way; while it is, reading pauses. */
#include "base/memory.h"
#include "io/attachment.h"
#include "io/write.h"
#include "loop/timer.h"

enum {
  CHUNK_SIZE = 64 * 1024,
  STALL_CHECK_MS = 250, /* a paused source reports no reset, so it is asked */
};

/* A write or the shutdown. It outlives a pump that ends without waiting for it. */
struct chunk {
  union {
    uv_write_t write;
    uv_shutdown_t shutdown;
  };
  struct pump *pump; /* NULL if that has ended */
  char bytes[];
};

enum pump_state {
  PUMP_RUNNING,
  PUMP_PASSING_END, /* the source has ended, and the target is being shut down */
  PUMP_CANCELLED,   /* it reads no more, and ends once its chunk is written */
  PUMP_ENDING,      /* its callback is next */
};

struct pump {
  xuv_pump_t *req;
  enum pump_state state;
  int status;
  struct chunk *chunk; /* under way, or NULL */
  struct attachment on_source, on_target;
  struct deferred deferred;
  uv_timer_t stall;
};

/* NULL once its callback has been called. */
static struct pump *pump_of(const xuv_pump_t *req) {
  return req->reserved_more[0];
}

/* The source is the user's again, unless it is so already. */
static void release_source(struct pump *pump, enum pump_state next) {
  bool was_reading = pump->state == PUMP_RUNNING;
  pump->state = next;
  if (was_reading)
    uv_read_stop(pump->req->from);
}

static void finish(struct pump *pump, int status) {
  xuv_pump_t *req = pump->req;
  struct loop *loop = handle_loop(req->from);
  if (pump->status)
    status = pump->status;
  release_source(pump, PUMP_ENDING);
  if (pump->chunk)
    pump->chunk->pump = NULL;
  attachment_remove(stream_of(req->from), &pump->on_source);
  attachment_remove(stream_of(req->to), &pump->on_target);
  deferred_cancel(&pump->deferred);
  uv_timer_stop(&pump->stall);
  memory_free(pump);
  req->reserved_more[0] = NULL;
  request_finish(loop, req);
  if (req->cb)
    DISPATCH(loop, "pump", req->cb, req, status);
}

static void run_deferred(struct deferred *deferred) {
  finish(CONTAINER_OF(deferred, struct pump, deferred), UV_ECANCELED);
}

static void cancel(struct pump *pump, bool waits_for_chunk) {
  pump->status = UV_ECANCELED;
  release_source(pump, pump->chunk && waits_for_chunk ? PUMP_CANCELLED : PUMP_ENDING);
  if (pump->state == PUMP_ENDING)
    deferred_queue(&handle_loop(pump->req->from)->pending, &pump->deferred, run_deferred);
}

static void on_stall(uv_timer_t *timer) {
  struct pump *pump = CONTAINER_OF(timer, struct pump, stall);
  uv_stream_t *from = pump->req->from;
  /* After a cancel the user may be reading, and the error is then for that reader. */
  int error = uv_is_readable(from) && !stream_is_reading(from) ? stream_input_error(from) : 0;
  if (!error)
    return;
  handle_clear(from, STREAM_READABLE | STREAM_WRITABLE); /* as after a read that fails */
  finish(pump, error);
}

/* A clock that is not real would jump from one check to the next without end. So a simulated host
 * checks once, and again at STREAM_INPUT_BROKE. */
static void start_stall_checks(struct pump *pump) {
  const struct loop *loop = handle_loop(pump->req->from);
  if (loop->clock == XUV_CLOCK_REAL || loop->simulator)
    uv_timer_start(&pump->stall, on_stall, STALL_CHECK_MS, loop->simulator ? 0 : STALL_CHECK_MS);
}

/* Frees the chunk, and returns its pump if that is still there. */
static struct pump *retire(struct chunk *chunk) {
  struct pump *pump = chunk->pump;
  memory_free(chunk);
  if (pump) {
    pump->chunk = NULL;
    uv_timer_stop(&pump->stall);
  }
  return pump;
}

static void on_written(uv_write_t *write, int status) {
  dispatch_is_own(write->handle->loop);
  struct pump *pump = retire(CONTAINER_OF(write, struct chunk, write));
  if (pump && (status || pump->state != PUMP_RUNNING))
    finish(pump, status);
  else if (pump)
    stream_resume(pump->req->from);
}

static void on_shut_down(uv_shutdown_t *shutdown, int status) {
  dispatch_is_own(shutdown->handle->loop);
  if (request_of((uv_req_t *)shutdown)->status == SHUTDOWN_NOT_SENT)
    status = UV_ENOTSOCK; /* as Unix says of such a stream */
  struct pump *pump = retire(CONTAINER_OF(shutdown, struct chunk, shutdown));
  if (pump)
    finish(pump, status);
}

static void on_alloc(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  dispatch_is_own(handle->loop);
  (void)suggested;
  struct chunk *chunk = memory_allocate(sizeof *chunk + CHUNK_SIZE);
  if (chunk)
    *buffer = uv_buf_init(chunk->bytes, CHUNK_SIZE);
}

/* These two return RESULT_PENDING if the chunk is now under way. */

static int forward(struct pump *pump, struct chunk *chunk, size_t size) {
  xuv_pump_t *req = pump->req;
  req->bytes += size;
  int status = write_or_queue(&chunk->write, req->to, chunk->bytes, size, on_written);
  if (status == RESULT_PENDING) {
    stream_pause(req->from);
    start_stall_checks(pump);
  }
  return status;
}

static int pass_end(struct pump *pump, struct chunk *chunk) {
  pump->state = PUMP_PASSING_END;
  int error = uv_shutdown(&chunk->shutdown, pump->req->to, on_shut_down);
  return error ? error : RESULT_PENDING;
}

/* A close ends the pump just ahead of its own callback. */
static void on_closing_or_closed(struct pump *pump, enum stream_event event) {
  if (event == STREAM_CLOSED) {
    finish(pump, UV_ECANCELED);
  } else if (event == STREAM_CLOSING) {
    pump->status = UV_ECANCELED;
    release_source(pump, PUMP_ENDING);
  }
}

static void on_source_event(struct attachment *attachment, enum stream_event event, size_t size) {
  struct pump *pump = CONTAINER_OF(attachment, struct pump, on_source);
  (void)size;
  if (event == STREAM_INPUT_BROKE && pump->chunk)
    start_stall_checks(pump);
  else if (event != STREAM_READ_CANCELLED)
    on_closing_or_closed(pump, event);
  else if (pump->state == PUMP_RUNNING && !handle_is_closing(pump->req->from))
    cancel(pump, true);
}

static void on_target_event(struct attachment *attachment, enum stream_event event, size_t size) {
  (void)size;
  on_closing_or_closed(CONTAINER_OF(attachment, struct pump, on_target), event);
}

static void on_read(uv_stream_t *from, ssize_t size, const uv_buf_t *buffer) {
  dispatch_is_own(from->loop);
  struct pump *pump =
      CONTAINER_OF(attachment_find(stream_of(from), on_source_event), struct pump, on_source);
  if (!buffer->base) {
    finish(pump, UV_ENOMEM);
    return;
  }
  struct chunk *chunk = CONTAINER_OF(buffer->base, struct chunk, bytes);
  int status = (int)size;
  if (size > 0)
    status = forward(pump, chunk, (size_t)size);
  else if (size == UV_EOF)
    status = handle_has(from, STREAM_WAS_RESET) ? UV_ECONNRESET : pass_end(pump, chunk);
  if (status == RESULT_PENDING) {
    chunk->pump = pump;
    pump->chunk = chunk;
    return;
  }
  memory_free(chunk);
  if (status)
    finish(pump, status);
}

int xuv_pump(xuv_pump_t *req, uv_stream_t *from, uv_stream_t *to, xuv_pump_cb cb) {
  struct loop *loop = handle_loop(from);
  if (from->loop != to->loop || handle_is_closing(from) || handle_is_closing(to))
    return UV_EINVAL;
  if (attachment_find(stream_of(from), on_source_event) ||
      attachment_find(stream_of(to), on_target_event) || stream_of(from)->reading != READ_STOPPED)
    return UV_EBUSY;
  int error = uv_is_writable(to) ? request_check(loop, req) : UV_EPIPE;
  if (error)
    return error;
  struct pump *pump = memory_allocate_zeroed(1, sizeof *pump);
  error = pump ? uv_read_start(from, on_alloc, on_read) : UV_ENOMEM;
  if (error) {
    memory_free(pump);
    return error;
  }
  request_start(loop, req, UV_REQ);
  req->from = from;
  req->to = to;
  req->bytes = 0;
  req->cb = cb;
  req->reserved_more[0] = pump;
  pump->req = req;
  deferred_init(&pump->deferred);
  timer_init_internal(from->loop, &pump->stall);
  attachment_add(stream_of(to), &pump->on_target, on_target_event);
  attachment_add(stream_of(from), &pump->on_source, on_source_event);
  return 0;
}

int xuv_pump_cancel(xuv_pump_t *req) {
  if (!pump_of(req) || pump_of(req)->state != PUMP_RUNNING)
    return UV_EBUSY;
  cancel(pump_of(req), true);
  return 0;
}

int xuv_pump_abort(xuv_pump_t *req) {
  if (!pump_of(req) || pump_of(req)->state == PUMP_ENDING)
    return UV_EBUSY;
  cancel(pump_of(req), false);
  return 0;
}
