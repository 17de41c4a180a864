/* Connecting by name: "Happy Eyeballs", RFC 8305. Each attempt has a hidden TCP handle, and the
 * socket of the first to connect moves to the user's. */
#include "base/memory.h"
#include "io/stream_extras.h"
#include "loop/timer.h"

enum {
  RESOLUTION_DELAY_MS = 50,
  ATTEMPT_DELAY_MS = 250
};
enum family {
  IPV6,
  IPV4,
  FAMILIES
};

struct lookup {
  uv_getaddrinfo_t request;
  bool running;
  struct addrinfo *addresses;
  const struct addrinfo *untried;
};

struct race {
  struct stream *stream; /* NULL once abandoned */
  struct lookup lookups[FAMILIES];
  enum family turn;
  bool has_tried;
  int error;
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
  memory_free(handle);
}

static void end_attempt(struct attempt *attempt) {
  list_remove(&attempt->link);
  uv_close((uv_handle_t *)&attempt->tcp, free_attempt);
}

static bool is_looking_up(const struct race *race) {
  return race->lookups[IPV6].running || race->lookups[IPV4].running;
}

static void free_if_quiet(struct race *race) {
  if (is_looking_up(race))
    return;
  for (int family = 0; family < FAMILIES; family++)
    uv_freeaddrinfo(race->lookups[family].addresses);
  memory_free(race);
}

void race_abandon(struct race *race) {
  race->stream = NULL;
  uv_timer_stop(&race->delay);
  for (struct list *node; (node = list_take(&race->attempts));)
    end_attempt(CONTAINER_OF(node, struct attempt, link));
  for (int family = 0; family < FAMILIES; family++)
    if (race->lookups[family].running)
      uv_cancel((uv_req_t *)&race->lookups[family].request);
  free_if_quiet(race);
}

static void on_attempt(uv_connect_t *connect, int status) {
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
  transport_move((uv_stream_t *)&attempt->tcp, handle);
  handle_set(handle, STREAM_READABLE | STREAM_WRITABLE);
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
  int error = uv_tcp_connect(&attempt->connect, &attempt->tcp, address, on_attempt);
  if (error)
    end_attempt(attempt);
  return error;
}

/* The families take turns for as long as both have addresses. */
static const struct sockaddr *next_address(struct race *race) {
  for (int tries = 0; tries < FAMILIES; tries++) {
    struct lookup *lookup = &race->lookups[race->turn];
    race->turn = race->turn == IPV6 ? IPV4 : IPV6;
    const struct addrinfo *entry = lookup->untried;
    if (entry) {
      lookup->untried = entry->ai_next;
      return entry->ai_addr;
    }
  }
  return NULL;
}

static void on_delay(uv_timer_t *delay) {
  advance(CONTAINER_OF(delay, struct race, delay));
}

static void advance(struct race *race) {
  for (const struct sockaddr *address;
       !handle_is_active(&race->delay) && (address = next_address(race));) {
    int error = start_attempt(race, address);
    race->has_tried = true;
    if (error)
      race->error = error;
    else
      uv_timer_start(&race->delay, on_delay, ATTEMPT_DELAY_MS, 0);
  }
  if (list_is_empty(&race->attempts) && !is_looking_up(race))
    stream_on_connected(stream_public(race->stream), race->error);
}

/* That a name lacks one family says less than why the other failed. */
static bool says_little(int error) {
  return error == 0 || error == UV_EAI_ADDRFAMILY || error == UV_EAI_NODATA ||
         error == UV_EAI_FAMILY;
}

static void on_resolved(uv_getaddrinfo_t *request, int status, struct addrinfo *addresses) {
  struct lookup *lookup = CONTAINER_OF(request, struct lookup, request);
  struct race *race = request->data;
  lookup->running = false;
  lookup->untried = lookup->addresses = addresses;
  if (!race->stream) {
    free_if_quiet(race);
    return;
  }
  if (!race->has_tried) {
    if (status && says_little(race->error))
      race->error = status;
    if (race->lookups[IPV6].running)
      uv_timer_start(&race->delay, on_delay, RESOLUTION_DELAY_MS, 0);
    else
      uv_timer_stop(&race->delay);
    race->turn = IPV6;
  }
  advance(race);
}

static int look_up(struct race *race, enum family family, const char *host, const char *service) {
  struct lookup *lookup = &race->lookups[family];
  struct addrinfo hints = {.ai_family = family == IPV6 ? AF_INET6 : AF_INET,
                           .ai_socktype = SOCK_STREAM};
  lookup->request.data = race;
  int error = uv_getaddrinfo(race->stream->handle.loop, &lookup->request, on_resolved, host,
                             service, &hints);
  lookup->running = !error;
  return error;
}

static int check_unconnected(const struct stream *stream, const uv_connect_t *req) {
  if (handle_is_closing(stream))
    return UV_EINVAL;
  if (handle_has(stream, STREAM_CONNECTING))
    return UV_EALREADY;
  return stream_is_open(stream) ? UV_EBUSY : request_check(handle_loop(stream), req);
}

int xuv_tcp_connect_name(uv_connect_t *req, uv_tcp_t *handle, const char *host, const char *service,
                         uv_connect_cb cb) {
  struct stream *stream = stream_of((uv_stream_t *)handle);
  int error = host && service ? check_unconnected(stream, req) : UV_EINVAL;
  if (error)
    return error;
  struct race *race = stream_extras_for(stream) ? memory_allocate_zeroed(1, sizeof *race) : NULL;
  if (!race)
    return UV_ENOMEM;
  race->stream = stream;
  list_init(&race->attempts);
  timer_init_internal(handle->loop, &race->delay);
  error = look_up(race, IPV6, host, service);
  if (!error)
    error = look_up(race, IPV4, host, service);
  if (error) {
    race_abandon(race);
    return error;
  }
  stream->extras->race = race;
  stream_connect_start(stream, req, cb, 0);
  return 0;
}
