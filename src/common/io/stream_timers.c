/* A stream's connect deadline and idle timeout. Streams without them have no room set aside. */
#include "base/memory.h"
#include "io/stream.h"
#include "loop/timer.h"

struct stream_timers {
  uv_timer_t deadline;
  uv_timer_t idle;
  uint64_t idle_timeout; /* 0: none */
  xuv_idle_cb idle_cb;
};

static struct stream_timers *timers_for(struct stream *stream) {
  if (stream->timers)
    return stream->timers;
  struct stream_timers *timers = memory_allocate_zeroed(1, sizeof *timers);
  if (timers) {
    timer_init_internal(stream->handle.loop, &timers->deadline);
    timer_init_internal(stream->handle.loop, &timers->idle);
    timers->deadline.data = stream;
    timers->idle.data = stream;
  }
  stream->timers = timers;
  return timers;
}

void stream_timers_free(struct stream *stream) {
  uv_timer_stop(&stream->timers->deadline);
  uv_timer_stop(&stream->timers->idle);
  memory_free(stream->timers);
  stream->timers = NULL;
}

static void on_idle(uv_timer_t *timer) {
  struct stream *stream = timer->data;
  DISPATCH(handle_loop(stream), "idle timeout", stream->timers->idle_cb, stream_public(stream));
}

void stream_timers_on_traffic(struct stream *stream) {
  struct stream_timers *timers = stream->timers;
  if (timers->idle_timeout > 0)
    uv_timer_start(&timers->idle, on_idle, timers->idle_timeout, 0);
  else
    uv_timer_stop(&timers->idle);
}

int xuv_stream_set_idle_timeout(uv_stream_t *handle, uint64_t timeout, xuv_idle_cb cb) {
  struct stream *stream = stream_of(handle);
  if (handle_is_closing(stream) || (timeout > 0 && !cb))
    return UV_EINVAL;
  if (timeout == 0 && !stream->timers)
    return 0;
  struct stream_timers *timers = timers_for(stream);
  if (!timers)
    return UV_ENOMEM;
  timers->idle_timeout = timeout;
  timers->idle_cb = cb;
  stream_timers_on_traffic(stream);
  return 0;
}

static void on_deadline(uv_timer_t *timer) {
  struct stream *stream = timer->data;
  uv_read_stop(stream_public(stream));
  handle_clear(stream, STREAM_READABLE | STREAM_WRITABLE | STREAM_BOUND);
  transport_abort_connect(stream_public(stream));
  stream_on_connected(stream_public(stream), UV_ETIMEDOUT);
}

void stream_timers_on_connect_end(struct stream *stream) {
  uv_timer_stop(&stream->timers->deadline);
  stream_timers_on_traffic(stream);
}

int xuv_connect_set_timeout(uv_connect_t *req, uint64_t timeout) {
  struct stream *stream = stream_of(req->handle);
  if (!handle_has(stream, STREAM_CONNECTING) || stream->connect != req || handle_is_closing(stream))
    return UV_EINVAL;
  struct stream_timers *timers = timers_for(stream);
  return timers ? uv_timer_start(&timers->deadline, on_deadline, timeout, 0) : UV_ENOMEM;
}
