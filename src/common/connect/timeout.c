/* Giving up on a connect, now or at a deadline. */
#include "base/memory.h"
#include "io/attachment.h"
#include "loop/catch_up.h"
#include "loop/timer.h"

struct connect_timeout {
  struct attachment attachment;
  struct stream *stream;
  uv_timer_t timer;
  struct catch_up catch_up;
};

static void on_event(struct attachment *attachment, enum stream_event event, size_t size) {
  struct connect_timeout *timeout = (struct connect_timeout *)attachment;
  (void)size;
  if (event != STREAM_CONNECT_ENDED && event != STREAM_CLOSING)
    return;
  uv_timer_stop(&timeout->timer);
  attachment_remove(timeout->stream, attachment);
  memory_free(timeout);
}

static void on_timer(uv_timer_t *timer) {
  struct connect_timeout *timeout = CONTAINER_OF(timer, struct connect_timeout, timer);
  if (catch_up_is_over(&timeout->catch_up, handle_loop(timer)))
    connect_abort(timeout->stream, UV_ETIMEDOUT);
  else
    timer_start_at(timer, on_timer, 0);
}

static bool is_under_way(const uv_connect_t *req) {
  const struct stream *stream = stream_of(req->handle);
  return stream_is_connecting(stream) && stream->connect == req && !handle_is_closing(stream);
}

int xuv_connect_set_timeout(uv_connect_t *req, uint64_t ms) {
  if (!is_under_way(req))
    return UV_EINVAL;
  struct stream *stream = stream_of(req->handle);
  struct connect_timeout *timeout = (struct connect_timeout *)attachment_find(stream, on_event);
  if (!timeout) {
    timeout = memory_allocate(sizeof *timeout);
    if (!timeout)
      return UV_ENOMEM;
    timeout->stream = stream;
    timer_init_internal(stream->handle.loop, &timeout->timer);
    attachment_add(stream, &timeout->attachment, on_event);
  }
  timeout->catch_up = (struct catch_up){0};
  timer_start_at(&timeout->timer, on_timer, time_after(clock_read(handle_loop(stream)), ms));
  return 0;
}

int xuv_connect_cancel(uv_connect_t *req) {
  if (!is_under_way(req))
    return UV_EINVAL;
  connect_abort(stream_of(req->handle), UV_ECANCELED);
  return 0;
}
