/* A stream's idle, read and write timeouts. Traffic only notes the time: one timer wakes at the
 * earliest moment that any could be due, and looks.
 *
 * Bytes that leave the OS's send queue are traffic too, but no event tells of them. So once writing
 * pauses the queue is sampled, until it is empty. */
#include "base/memory.h"
#include "io/attachment.h"
#include "loop/catch_up.h"
#include "loop/phases.h"
#include "loop/timer.h"

enum {
  SAMPLES_PER_TIMEOUT = 8,
  SENT_AT_ONCE = 64 * 1024, /* so few bytes, if found gone, are taken to have left when written */
};

enum timeout_kind {
  TIMEOUT_IDLE,
  TIMEOUT_READ,
  TIMEOUT_WRITE,
  TIMEOUT_KINDS
};

struct timeout {
  uint64_t limit; /* ms; 0 for none */
  uint64_t due;   /* NEVER if there is none, or it has fired */
  xuv_idle_cb cb;
  struct catch_up catch_up;
};

struct timeouts {
  struct attachment attachment;
  struct stream *stream;
  struct timeout of[TIMEOUT_KINDS];
  uv_timer_t timer;
  uint64_t timer_due;
  uint64_t sample_due;
  size_t sent_since_sample;
  size_t backlog; /* at the last sample */
};

static void on_timer(uv_timer_t *timer);

static void wake_by(struct timeouts *timeouts, uint64_t time) {
  if (time >= timeouts->timer_due)
    return;
  timeouts->timer_due = time;
  timer_start_at(&timeouts->timer, on_timer, time);
}

static void restart(struct timeouts *timeouts, enum timeout_kind kind, uint64_t now) {
  struct timeout *timeout = &timeouts->of[kind];
  timeout->due = timeout->limit > 0 ? time_after(now, timeout->limit) : NEVER;
  timeout->catch_up = (struct catch_up){0};
  wake_by(timeouts, timeout->due);
}

/* Whether the stream is waiting for what this kind of timeout is about. */
static bool applies(const struct stream *stream, enum timeout_kind kind) {
  if (kind == TIMEOUT_READ)
    return stream_is_reading(stream);
  return kind == TIMEOUT_IDLE || stream->writes.unsent || stream->shutdown;
}

static void plan_sample(struct timeouts *timeouts, uint64_t now) {
  uint64_t limit = NEVER;
  if (timeouts->of[TIMEOUT_IDLE].due != NEVER)
    limit = timeouts->of[TIMEOUT_IDLE].limit;
  if (timeouts->of[TIMEOUT_WRITE].due != NEVER)
    limit = SMALLER(limit, timeouts->of[TIMEOUT_WRITE].limit);
  bool wanted = limit != NEVER && (timeouts->backlog > 0 || timeouts->sent_since_sample > 0 ||
                                   timeouts->stream->writes.unsent);
  timeouts->sample_due = wanted ? time_after(now, LARGER(limit / SAMPLES_PER_TIMEOUT, 1)) : NEVER;
  wake_by(timeouts, timeouts->sample_due);
}

/* The first sample after a write has nothing to be compared with, so in doubt it is traffic. */
static void take_sample(struct timeouts *timeouts, uint64_t now) {
  size_t backlog = stream_send_backlog(stream_public(timeouts->stream));
  size_t sent = timeouts->sent_since_sample;
  if (sent > 0 ? backlog > 0 || sent > SENT_AT_ONCE : backlog != timeouts->backlog) {
    restart(timeouts, TIMEOUT_IDLE, now);
    restart(timeouts, TIMEOUT_WRITE, now);
  }
  timeouts->backlog = backlog;
  timeouts->sent_since_sample = 0;
  plan_sample(timeouts, now);
}

/* A clock that jumps would make the first sample as late as the timeout, so there it is at once. */
static void note_sent(struct timeouts *timeouts, size_t size, uint64_t now) {
  timeouts->sent_since_sample += size;
  if (handle_loop(timeouts->stream)->clock == XUV_CLOCK_REAL)
    plan_sample(timeouts, now);
  else
    take_sample(timeouts, now);
}

static void on_timer(uv_timer_t *timer) {
  static const char *const names[] = {"idle timeout", "read timeout", "write timeout"};
  struct timeouts *timeouts = CONTAINER_OF(timer, struct timeouts, timer);
  struct stream *stream = timeouts->stream;
  struct loop *loop = handle_loop(stream);
  timeouts->timer_due = NEVER;
  if (timeouts->sample_due != NEVER &&
      SMALLER(timeouts->sample_due, SMALLER(timeouts->of[TIMEOUT_IDLE].due,
                                            timeouts->of[TIMEOUT_WRITE].due)) <= loop->now)
    take_sample(timeouts, clock_read(loop));
  wake_by(timeouts, timeouts->sample_due);

  for (enum timeout_kind kind = 0; kind < TIMEOUT_KINDS && !handle_is_closing(stream); kind++) {
    struct timeout *timeout = &timeouts->of[kind];
    if (!applies(stream, kind))
      timeout->due = NEVER;
    if (timeout->due > loop->now || !catch_up_is_over(&timeout->catch_up, loop)) {
      wake_by(timeouts, timeout->due);
      continue;
    }
    timeout->due = NEVER;
    DISPATCH(loop, names[kind], timeout->cb, stream_public(stream));
  }
}

/* The two loops' clocks need not agree, so each wait starts anew. */
static void resume_on_new_loop(struct timeouts *timeouts, uint64_t now) {
  timer_init_internal(timeouts->stream->handle.loop, &timeouts->timer);
  timeouts->timer_due = NEVER;
  for (enum timeout_kind kind = 0; kind < TIMEOUT_KINDS; kind++)
    restart(timeouts, kind, now);
  note_sent(timeouts, 1, now);
}

static void on_event(struct attachment *attachment, enum stream_event event, size_t size) {
  struct timeouts *timeouts = (struct timeouts *)attachment;
  if (event == STREAM_CLOSED) {
    memory_free(timeouts);
    return;
  }
  if (handle_is_closing(timeouts->stream)) {
    uv_timer_stop(&timeouts->timer);
    return;
  }
  uint64_t now = clock_read(handle_loop(timeouts->stream));
  if (event == STREAM_ARRIVED)
    resume_on_new_loop(timeouts, now);
  if (event == STREAM_RECEIVED || event == STREAM_SENT || event == STREAM_CONNECT_ENDED)
    restart(timeouts, TIMEOUT_IDLE, now);
  if (event == STREAM_RECEIVED || event == STREAM_READ_BEGAN || event == STREAM_CONNECT_ENDED)
    restart(timeouts, TIMEOUT_READ, now);
  if (event == STREAM_SENT || event == STREAM_WRITE_BEGAN || event == STREAM_CONNECT_ENDED)
    restart(timeouts, TIMEOUT_WRITE, now);
  if (event == STREAM_SENT || event == STREAM_WRITE_BEGAN)
    note_sent(timeouts, LARGER(size, 1), now);
}

static struct timeouts *attach(struct stream *stream) {
  struct timeouts *timeouts = memory_allocate_zeroed(1, sizeof *timeouts);
  if (!timeouts)
    return NULL;
  timeouts->stream = stream;
  timeouts->timer_due = timeouts->sample_due = NEVER;
  for (enum timeout_kind kind = 0; kind < TIMEOUT_KINDS; kind++)
    timeouts->of[kind].due = NEVER;
  timer_init_internal(stream->handle.loop, &timeouts->timer);
  attachment_add(stream, &timeouts->attachment, on_event);
  timeouts->attachment.may_move = true;
  return timeouts;
}

static int set_timeout(uv_stream_t *handle, enum timeout_kind kind, uint64_t ms, xuv_idle_cb cb) {
  struct stream *stream = stream_of(handle);
  if (handle_is_closing(stream) || (ms > 0 && !cb))
    return UV_EINVAL;
  struct timeouts *timeouts = (struct timeouts *)attachment_find(stream, on_event);
  if (!timeouts && ms == 0)
    return 0;
  if (!timeouts && !(timeouts = attach(stream)))
    return UV_ENOMEM;
  uint64_t now = clock_read(handle_loop(stream));
  timeouts->of[kind].limit = ms;
  timeouts->of[kind].cb = cb;
  restart(timeouts, kind, now);
  if (kind != TIMEOUT_READ)
    note_sent(timeouts, 1, now); /* earlier writes may still be in the OS's queue */
  return 0;
}

int xuv_stream_set_idle_timeout(uv_stream_t *stream, uint64_t timeout, xuv_idle_cb cb) {
  return set_timeout(stream, TIMEOUT_IDLE, timeout, cb);
}

int xuv_stream_set_read_timeout(uv_stream_t *stream, uint64_t timeout, xuv_idle_cb cb) {
  return set_timeout(stream, TIMEOUT_READ, timeout, cb);
}

int xuv_stream_set_write_timeout(uv_stream_t *stream, uint64_t timeout, xuv_idle_cb cb) {
  return set_timeout(stream, TIMEOUT_WRITE, timeout, cb);
}
