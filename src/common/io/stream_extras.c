/* A stream's extras, and the two that are timers: the idle timeout and the connect deadline. */
#include "io/stream_extras.h"

#include "base/memory.h"
#include "loop/timer.h"

struct stream_extras *stream_extras_for(struct stream *stream) {
  if (stream->extras)
    return stream->extras;
  struct stream_extras *extras = memory_allocate_zeroed(1, sizeof *extras);
  if (extras) {
    timer_init_internal(stream->handle.loop, &extras->deadline);
    timer_init_internal(stream->handle.loop, &extras->idle);
    extras->deadline.data = stream;
    extras->idle.data = stream;
  }
  stream->extras = extras;
  return extras;
}

static void end_connect(struct stream_extras *extras) {
  uv_timer_stop(&extras->deadline);
  if (extras->race)
    race_abandon(extras->race);
  extras->race = NULL;
}

void stream_extras_on_connect_end(struct stream *stream) {
  end_connect(stream->extras);
  stream_extras_on_traffic(stream);
}

void stream_extras_close(struct stream *stream) {
  struct stream_extras *extras = stream->extras;
  extras->idle_timeout = 0;
  stream_extras_on_connect_end(stream);
  if (extras->pump_out)
    pump_interrupt(extras->pump_out);
  if (extras->pump_in)
    pump_interrupt(extras->pump_in);
}

void stream_extras_finish_close(struct stream *stream) {
  if (stream->extras->pump_out)
    pump_finish(stream->extras->pump_out);
  if (stream->extras->pump_in)
    pump_finish(stream->extras->pump_in);
  memory_free(stream->extras);
  stream->extras = NULL;
}

static void on_idle(uv_timer_t *timer) {
  struct stream *stream = timer->data;
  DISPATCH(handle_loop(stream), "idle timeout", stream->extras->idle_cb, stream_public(stream));
}

void stream_extras_on_traffic(struct stream *stream) {
  struct stream_extras *extras = stream->extras;
  if (extras->idle_timeout > 0)
    uv_timer_start(&extras->idle, on_idle, extras->idle_timeout, 0);
  else
    uv_timer_stop(&extras->idle);
}

int xuv_stream_set_idle_timeout(uv_stream_t *handle, uint64_t timeout, xuv_idle_cb cb) {
  struct stream *stream = stream_of(handle);
  if (handle_is_closing(stream) || (timeout > 0 && !cb))
    return UV_EINVAL;
  if (timeout == 0 && !stream->extras)
    return 0;
  struct stream_extras *extras = stream_extras_for(stream);
  if (!extras)
    return UV_ENOMEM;
  extras->idle_timeout = timeout;
  extras->idle_cb = cb;
  stream_extras_on_traffic(stream);
  return 0;
}

static void give_up_connecting(struct stream *stream, int status) {
  struct request *request = request_of((uv_req_t *)stream->connect);
  if (!request->status)
    request->status = status;
  uv_read_stop(stream_public(stream));
  handle_clear(stream, STREAM_READABLE | STREAM_WRITABLE | STREAM_BOUND);
  if (stream->extras)
    end_connect(stream->extras);
  transport_abort_connect(stream_public(stream));
  stream_defer(stream);
}

static void on_deadline(uv_timer_t *timer) {
  give_up_connecting(timer->data, UV_ETIMEDOUT);
}

static bool is_under_way(const uv_connect_t *req) {
  const struct stream *stream = stream_of(req->handle);
  return handle_has(stream, STREAM_CONNECTING) && stream->connect == req &&
         !handle_is_closing(stream);
}

int xuv_connect_set_timeout(uv_connect_t *req, uint64_t timeout) {
  if (!is_under_way(req))
    return UV_EINVAL;
  struct stream_extras *extras = stream_extras_for(stream_of(req->handle));
  return extras ? uv_timer_start(&extras->deadline, on_deadline, timeout, 0) : UV_ENOMEM;
}

int xuv_connect_cancel(uv_connect_t *req) {
  if (!is_under_way(req))
    return UV_EINVAL;
  give_up_connecting(stream_of(req->handle), UV_ECANCELED);
  return 0;
}
