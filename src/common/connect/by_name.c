/* Connecting by name: "Happy Eyeballs", RFC 8305. Each attempt has a hidden TCP handle, and the
 * socket of the first to connect moves to the user's. */
#include "base/address.h"
#include "base/memory.h"
#include "connect/candidates.h"
#include "io/attachment.h"
#include "io/provider.h"
#include "loop/timer.h"

enum {
  RESOLUTION_DELAY_MS = 50,
  ATTEMPT_DELAY_MS = 250
};

struct race {
  struct attachment attachment;
  struct stream *stream;
  const struct stream_operations *own_operations; /* the stream's, which it gets back */
  struct stream_operations operations;            /* in their place while it has no socket */
  union socket_address source;                    /* AF_UNSPEC for any */
  struct candidates *candidates;
  bool has_tried;
  int error; /* of the attempt that failed last */
  struct list attempts;
  uv_timer_t delay; /* while it runs, no new attempt starts */
};

struct attempt {
  uv_tcp_t tcp;
  uv_connect_t connect;
  struct list link;
  struct race *race;
};

static void advance(struct race *race);

static void free_attempt(uv_handle_t *handle) {
  dispatch_is_own(handle->loop);
  memory_free(handle);
}

static void end_attempt(struct attempt *attempt) {
  list_remove(&attempt->link);
  uv_close((uv_handle_t *)&attempt->tcp, free_attempt);
}

static void end_with_the_connect(struct attachment *attachment, enum stream_event event,
                                 size_t size) {
  struct race *race = (struct race *)attachment;
  (void)size;
  if (event != STREAM_CONNECT_ENDED && event != STREAM_CLOSING)
    return;
  attachment_remove(race->stream, attachment);
  race->stream->operations = race->own_operations;
  uv_timer_stop(&race->delay);
  for (struct list *node; (node = list_take(&race->attempts));)
    end_attempt(CONTAINER_OF(node, struct attempt, link));
  candidates_release(race->candidates);
  memory_free(race);
}

static void on_attempt(uv_connect_t *connect, int status) {
  dispatch_is_own(connect->handle->loop);
  struct attempt *attempt = CONTAINER_OF(connect, struct attempt, connect);
  if (handle_is_closing(&attempt->tcp))
    return;
  struct race *race = attempt->race;
  if (status) {
    race->error = status;
    end_attempt(attempt);
    uv_timer_stop(&race->delay);
    advance(race);
    return;
  }
  uv_stream_t *handle = stream_public(race->stream);
  provider_of(handle)->move((uv_stream_t *)&attempt->tcp, handle);
  race->stream->operations = race->own_operations;
  if (stream_is_reading(handle))
    race->own_operations->arm(handle);
  stream_on_connected(handle, tcp_apply_options((uv_tcp_t *)handle));
}

static int start_attempt(struct race *race, const struct sockaddr *address) {
  struct attempt *attempt = memory_allocate_zeroed(1, sizeof *attempt);
  if (!attempt)
    return UV_ENOMEM;
  uv_tcp_init(race->stream->handle.loop, &attempt->tcp);
  handle_make_internal(&attempt->tcp);
  attempt->race = race;
  list_append(&race->attempts, &attempt->link);
  int error = race->source.any.sa_family ? uv_tcp_bind(&attempt->tcp, &race->source.any, 0) : 0;
  if (!error)
    error = uv_tcp_connect(&attempt->connect, &attempt->tcp, address, on_attempt);
  if (error)
    end_attempt(attempt);
  return error;
}

static void on_delay(uv_timer_t *delay) {
  advance(CONTAINER_OF(delay, struct race, delay));
}

static void advance(struct race *race) {
  for (const struct sockaddr *address;
       !handle_is_active(&race->delay) && (address = candidates_take(race->candidates));) {
    connect_set_destination(race->stream, address);
    int error = start_attempt(race, address);
    race->has_tried = true;
    if (error)
      race->error = error;
    else
      uv_timer_start(&race->delay, on_delay, ATTEMPT_DELAY_MS, 0);
  }
  if (list_is_empty(&race->attempts) && !candidates_are_pending(race->candidates, AF_UNSPEC))
    connect_abort(race->stream, race->has_tried ? race->error : candidates_error(race->candidates));
}

static void on_answer(void *owner) {
  struct race *race = owner;
  if (!race->has_tried) {
    if (candidates_are_pending(race->candidates, AF_INET6))
      uv_timer_start(&race->delay, on_delay, RESOLUTION_DELAY_MS, 0);
    else
      uv_timer_stop(&race->delay);
  }
  advance(race);
}

static int check_unconnected(const struct stream *stream, const uv_connect_t *req) {
  if (handle_is_closing(stream))
    return UV_EINVAL;
  if (stream_is_connecting(stream))
    return UV_EALREADY;
  return stream_has_descriptor(stream) ? UV_EBUSY : request_check(handle_loop(stream), req);
}

/* Gives the options a family wherever the source has one. */
static int settle_family(xuv_connect_options_t *options) {
  int family = options->family;
  if (!options->source)
    return family == AF_UNSPEC || family == AF_INET || family == AF_INET6 ? 0 : UV_EINVAL;
  if (address_size(options->source) == 0)
    return UV_EINVAL;
  options->family = options->source->sa_family;
  return family == AF_UNSPEC || family == options->family ? 0 : UV_EINVAL;
}

static void wait_for_the_socket(uv_stream_t *stream) {
  (void)stream;
}

static void begin(struct race *race, struct stream *stream, uv_connect_t *req, uv_connect_cb cb) {
  race->stream = stream;
  race->own_operations = stream->operations;
  race->operations = *stream->operations;
  race->operations.arm = race->operations.disarm = wait_for_the_socket;
  stream->operations = &race->operations;
  list_init(&race->attempts);
  timer_init_internal(stream->handle.loop, &race->delay);
  attachment_add(stream, &race->attachment, end_with_the_connect);
  stream_allow(stream, UV_READABLE | UV_WRITABLE);
  connect_start(stream, req, cb, 0, NULL);
}

int xuv_tcp_connect_with(uv_connect_t *req, uv_tcp_t *handle, const char *host, const char *service,
                         const xuv_connect_options_t *options, uv_connect_cb cb) {
  struct stream *stream = stream_of((uv_stream_t *)handle);
  xuv_connect_options_t chosen = options ? *options : (xuv_connect_options_t){0};
  int error = host && service ? settle_family(&chosen) : UV_EINVAL;
  if (!error)
    error = check_unconnected(stream, req);
  if (error)
    return error;
  struct race *race = memory_allocate_zeroed(1, sizeof *race);
  if (!race)
    return UV_ENOMEM;
  error = candidates_find(handle->loop, host, service, &chosen, on_answer, race, &race->candidates);
  if (error) {
    memory_free(race);
    return error;
  }
  if (chosen.source)
    memcpy(&race->source, chosen.source, address_size(chosen.source));
  begin(race, stream, req, cb);
  if (chosen.resolve)
    candidates_ask(race->candidates, host, service, &chosen);
  return 0;
}

int xuv_tcp_connect_name(uv_connect_t *req, uv_tcp_t *handle, const char *host, const char *service,
                         uv_connect_cb cb) {
  return xuv_tcp_connect_with(req, handle, host, service, NULL, cb);
}
