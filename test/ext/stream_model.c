/* Random mixes of every stream extension, over every kind of stream. Two endpoints talk directly or
 * through a proxy of two pumps. Each byte is checked, and each request must end without a close.
 * STREAM_SEEDS sets how many programs each test runs. */
#include "random.h"
#include "stream_kinds.h"

enum {
  STEPS = 150,
  MOST_WRITES = 120,
  FILE_SIZE = 400000,
};

#define REQUIRE(rule) ((rule) ? (void)0 : FAIL("seed %u: %s is false", world.seed, #rule))

struct kind {
  void (*make)(uv_loop_t *loop, struct stream_end ends[2]);
  bool half_closes;
};

/* A write, and the part of bulk_buffer() that the peer is to get for it. */
struct segment {
  uv_write_t request;
  struct endpoint *owner;
  size_t offset, size;
  bool in_flight, cancelled;
  bool is_last; /* it leaves a hole */
};

struct endpoint {
  struct stream_end *end;
  struct endpoint *peer;
  struct segment segments[MOST_WRITES];
  unsigned written;
  unsigned last_ended;   /* one past the newest write that has been called back in its turn */
  unsigned at, bytes_in; /* how far the peer has read */
  uv_shutdown_t shutdown;
  unsigned requests;
  bool reading, shutting, got_end, has_hole;
};

struct relay {
  xuv_pump_t pump;
  uv_stream_t *from, *to;
  bool running, stopped_by_us, over;
};

static struct world {
  unsigned seed;
  uint64_t random;
  struct stream_end links[2][2];
  struct endpoint endpoints[2];
  struct relay relays[2];
  bool has_proxy, half_closes;
  bool may_disturb, disturbed; /* by a close, a reset or a hole, after which errors are allowed */
  bool finishing;
} world;

static uv_file file;

static unsigned pick(unsigned bound) {
  return random_below(&world.random, bound);
}

static bool one_in(unsigned odds) {
  return pick(odds) == 0;
}

static bool disturb(void) {
  world.disturbed |= world.may_disturb;
  return world.may_disturb;
}

static bool is_closing(const uv_stream_t *stream) {
  return uv_is_closing(HANDLE_OF(stream));
}

static void step(void);

static void maybe_step(void) {
  if (!world.finishing && one_in(6))
    step();
}

/* Endpoints */

static void on_written(uv_write_t *request, int status) {
  struct segment *segment = (struct segment *)request;
  struct endpoint *owner = segment->owner;
  unsigned index = (unsigned)(segment - owner->segments);
  REQUIRE(segment->in_flight);
  segment->in_flight = false;
  owner->requests--;
  if (segment->cancelled) {
    REQUIRE(status == UV_ECANCELED);
  } else {
    REQUIRE(index >= owner->last_ended);
    REQUIRE(status == 0 ? !owner->has_hole && !segment->is_last : world.disturbed);
    owner->last_ended = index + 1;
    owner->has_hole |= segment->is_last;
  }
  maybe_step();
}

static int start_write(struct segment *segment, uv_stream_t *stream) {
  uv_buf_t buffers[7];
  unsigned count = 1 + pick(COUNT_OF(buffers));
  size_t used = 0;
  for (unsigned i = 0; i < count; used += buffers[i++].len)
    buffers[i] = uv_buf_init(bulk_buffer()->base + segment->offset + used,
                             i + 1 < count ? pick((unsigned)(segment->size - used) + 1)
                                           : (unsigned)(segment->size - used));
  unsigned choice = pick(20);
  if (choice < 3) {
    int sent = uv_try_write(stream, buffers, count);
    segment->size = sent > 0 ? (size_t)sent : 0;
    return sent < 0 ? sent : UV_EAGAIN;
  }
  if (choice > 7)
    return uv_write(&segment->request, stream, buffers, count, on_written);
  if (one_in(8) && disturb()) {
    segment->is_last = true;
    segment->offset = FILE_SIZE - segment->size;
  }
  return xuv_write_file(&segment->request, stream, file, (int64_t)segment->offset,
                        segment->size + segment->is_last, on_written);
}

static void write_some(struct endpoint *endpoint) {
  if (endpoint->written == MOST_WRITES || !uv_is_writable(endpoint->end->top))
    return;
  struct segment *segment = &endpoint->segments[endpoint->written++];
  *segment = (struct segment){
      .owner = endpoint, .offset = pick(FILE_SIZE / 4), .size = pick(one_in(8) ? 300000 : 300)};
  int error = start_write(segment, endpoint->end->top);
  REQUIRE(error == 0 || error == UV_EAGAIN || world.disturbed);
  segment->in_flight = error == 0;
  segment->cancelled = error != 0 && error != UV_EAGAIN;
  endpoint->requests += segment->in_flight;
}

static void cancel_a_write(struct endpoint *endpoint) {
  struct segment *segment =
      &endpoint->segments[endpoint->written - pick(4) % endpoint->written - 1];
  if (!segment->in_flight)
    return;
  int error = xuv_write_cancel(&segment->request);
  REQUIRE(error == UV_EBUSY || (error == 0 && !segment->cancelled));
  segment->cancelled |= error == 0;
}

/* The segment that the peer is to read from next, or NULL if it has had all. */
static struct segment *next_segment(struct endpoint *sender) {
  for (; sender->at < sender->written; sender->at++, sender->bytes_in = 0) {
    struct segment *segment = &sender->segments[sender->at];
    if (!segment->cancelled && sender->bytes_in < segment->size)
      return segment;
    if (!segment->cancelled && segment->is_last)
      break;
  }
  return NULL;
}

static void check_bytes(struct endpoint *sender, const char *bytes, size_t size) {
  while (size > 0) {
    const struct segment *segment = next_segment(sender);
    REQUIRE(segment);
    size_t part = segment->size - sender->bytes_in < size ? segment->size - sender->bytes_in : size;
    REQUIRE(memcmp(bytes, bulk_buffer()->base + segment->offset + sender->bytes_in, part) == 0);
    sender->bytes_in += (unsigned)part;
    bytes += part;
    size -= part;
  }
}

static void close_stream(uv_stream_t *stream) {
  if (!is_closing(stream))
    CLOSE(stream, NULL);
}

static void lend_some(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  lend_buffer(handle, suggested, buffer);
  if (one_in(3))
    buffer->len = 1 + pick(2000);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  struct endpoint *endpoint = stream->data;
  REQUIRE(endpoint->reading && !is_closing(stream));
  if (size >= 0) {
    check_bytes(endpoint->peer, buffer->base, (size_t)size);
  } else {
    REQUIRE(world.disturbed ||
            (size == UV_EOF && endpoint->peer->shutting && !next_segment(endpoint->peer)));
    endpoint->reading = false;
    endpoint->got_end = true;
    if (size != UV_EOF)
      close_stream(stream);
  }
  maybe_step();
}

static void set_reading(struct endpoint *endpoint, bool on) {
  uv_stream_t *stream = endpoint->end->top;
  if (on == endpoint->reading || endpoint->got_end || !uv_is_readable(stream))
    return;
  REQUIRE((on ? uv_read_start(stream, lend_some, on_read) : uv_read_stop(stream)) == 0);
  endpoint->reading = on;
}

static void on_shut_down(uv_shutdown_t *request, int status) {
  struct endpoint *endpoint = request->handle->data;
  endpoint->requests--;
  REQUIRE(endpoint->requests == 0 && (status == 0 || world.disturbed));
  maybe_step();
}

static void shut_down(struct endpoint *endpoint) {
  if (!uv_is_writable(endpoint->end->top) || !(world.half_closes || disturb()))
    return;
  REQUIRE(uv_shutdown(&endpoint->shutdown, endpoint->end->top, on_shut_down) == 0);
  endpoint->shutting = true;
  endpoint->requests++;
}

static void on_idle(uv_stream_t *stream) {
  REQUIRE(!is_closing(stream));
  maybe_step();
}

static void on_read_timeout(uv_stream_t *stream) {
  REQUIRE(uv_is_active(HANDLE_OF(stream)));
  on_idle(stream);
}

static void on_write_timeout(uv_stream_t *stream) {
  const struct endpoint *endpoint = stream->data;
  REQUIRE(!endpoint || endpoint->requests > 0);
  on_idle(stream);
}

/* What may happen to any stream. */
static void act_on(struct stream_end *end) {
  unsigned choice = pick(24);
  if (is_closing(end->top))
    return;
  if (choice < 10)
    REQUIRE(xuv_stream_set_cork(end->top, one_in(2)) == 0);
  else if (choice < 14)
    REQUIRE(xuv_stream_set_idle_timeout(end->top, pick(3), on_idle) == 0);
  else if (choice < 18)
    REQUIRE(xuv_stream_set_read_timeout(end->top, pick(3), on_read_timeout) == 0);
  else if (choice < 22)
    REQUIRE(xuv_stream_set_write_timeout(end->top, pick(3), on_write_timeout) == 0);
  else if (!disturb())
    return;
  else if (choice == 22 && end->base.os.handle.type == UV_TCP && !is_closing(STREAM_OF(&end->base)))
    (void)uv_tcp_close_reset(&end->base.os.tcp, NULL); /* which a waiting shutdown forbids */
  else
    close_stream(end->top);
}

/* The proxy */

static void start_relay(struct relay *relay);

static void on_pumped(xuv_pump_t *pump, int status) {
  struct relay *relay = (struct relay *)pump;
  REQUIRE(relay->running);
  relay->running = false;
  if (status == UV_ECANCELED && relay->stopped_by_us && !world.disturbed) {
    if (world.finishing)
      start_relay(relay);
    return;
  }
  relay->over = true;
  REQUIRE(status == 0 || world.disturbed);
  if (status) {
    close_stream(relay->from);
    close_stream(relay->to);
  }
}

static void start_relay(struct relay *relay) {
  if (relay->running || relay->over || !uv_is_readable(relay->from) || !uv_is_writable(relay->to))
    return;
  REQUIRE(xuv_pump(&relay->pump, relay->from, relay->to, on_pumped) == 0);
  relay->running = true;
  relay->stopped_by_us = false;
}

static void act_on_relay(struct relay *relay) {
  if (!relay->running) {
    start_relay(relay);
    return;
  }
  unsigned choice = pick(3);
  int error = choice == 0   ? xuv_pump_cancel(&relay->pump)
              : choice == 1 ? xuv_pump_abort(&relay->pump)
                            : uv_read_stop(relay->from);
  REQUIRE(error == 0 || error == UV_EBUSY);
  relay->stopped_by_us = true;
}

/* A program */

static void step(void) {
  struct endpoint *endpoint = &world.endpoints[pick(2)];
  unsigned choice = pick(100);
  if (choice < 45)
    write_some(endpoint);
  else if (choice < 55 && endpoint->written > 0)
    cancel_a_write(endpoint);
  else if (choice < 75)
    set_reading(endpoint, one_in(2));
  else if (choice < 76)
    shut_down(endpoint);
  else if (choice < 90)
    act_on(&world.links[world.has_proxy && one_in(2)][pick(2)]);
  else if (world.has_proxy)
    act_on_relay(&world.relays[pick(2)]);
}

static void make_link(uv_loop_t *loop, const struct kind *kind, struct stream_end ends[2]) {
  kind->make(loop, ends);
  for (int i = 0; i < 2; i++)
    if (ends[i].top->type == UV_TCP) {
      EXPECT_OK(uv_send_buffer_size(HANDLE_OF(ends[i].top), &(int){65536}));
      EXPECT_OK(uv_tcp_nodelay(&ends[i].base.os.tcp, 1));
    }
  while (uv_is_readable(ends[0].top) && ends[0].filter_count < 2 && one_in(3))
    add_filters(ends, kind->half_closes && one_in(2));
  world.half_closes &= kind->half_closes;
}

static void open_world(uv_loop_t *loop, unsigned seed, const struct kind *kind) {
  static const struct kind others[] = {{make_tcp, true}, {make_memory, true}};
  memset(&world, 0, sizeof world);
  world.seed = seed;
  world.random = seed * UINT64_C(0x9e3779b97f4a7c15);
  world.half_closes = true;
  world.has_proxy = one_in(2);
  world.may_disturb = one_in(2);
  unsigned place = world.has_proxy && one_in(2);
  make_link(loop, kind, world.links[place]);
  if (world.has_proxy)
    make_link(loop, &others[pick(COUNT_OF(others))], world.links[1 - place]);

  struct endpoint *endpoints = world.endpoints;
  endpoints[0] = (struct endpoint){.end = &world.links[0][0], .peer = &endpoints[1]};
  endpoints[1] = (struct endpoint){.end = &world.links[world.has_proxy][1], .peer = &endpoints[0]};
  if (kind->make == make_os_pipe)
    endpoints[1].written = MOST_WRITES; /* all empty, since nothing can go that way */
  for (int i = 0; i < 2; i++) {
    endpoints[i].end->top->data = &endpoints[i];
    if (world.has_proxy) {
      world.relays[i].from = world.links[i][1 - i].top;
      world.relays[i].to = world.links[1 - i][i].top;
      start_relay(&world.relays[i]);
    }
  }
}

static bool is_owed_nothing(struct endpoint *endpoint) {
  if (endpoint->requests > 0)
    return false;
  return world.disturbed ||
         (!next_segment(endpoint) && (!endpoint->shutting || endpoint->peer->got_end));
}

/* Everyone reads from now on. A proxy with a direction that cannot run gives up, as a real one
 * would. */
static void finish_world(uv_loop_t *loop) {
  world.finishing = true;
  for (int i = 0; i < 2; i++) {
    struct relay *relay = &world.relays[i];
    set_reading(&world.endpoints[i], true);
    if (world.has_proxy)
      start_relay(relay);
    if (world.has_proxy && world.disturbed && !relay->running && !relay->over) {
      close_stream(relay->from);
      close_stream(relay->to);
    }
  }
  RUN_UNTIL(loop, is_owed_nothing(&world.endpoints[0]) && is_owed_nothing(&world.endpoints[1]));
  world.disturbed = true;
  for (int i = 0; i < 2; i++) {
    REQUIRE(world.endpoints[i].end->top->write_queue_size == 0);
    close_stream(world.endpoints[i].end->top);
  }
  RUN_UNTIL(loop, !world.relays[0].running && !world.relays[1].running);
  close_all(loop);
}

static void run_programs(uv_loop_t *loop, struct kind kind) {
  const char *seeds = getenv("STREAM_SEEDS");
  unsigned long count = seeds ? strtoul(seeds, NULL, 10) : under_wine() || under_qemu() ? 10 : 60;
#ifdef SIGPIPE
  EXPECT(signal(SIGPIPE, SIG_IGN) != SIG_ERR);
#endif
  file = bulk_file(FILE_SIZE);
  for (unsigned seed = 1; seed <= count; seed++) {
    open_world(loop, seed, &kind);
    for (int steps = 0; steps < STEPS; steps++) {
      step();
      if (one_in(3))
        uv_run(loop, UV_RUN_NOWAIT);
    }
    finish_world(loop);
  }
}

TEST(over_tcp) {
  run_programs(loop, (struct kind){make_tcp, true});
}

TEST(over_a_pipe) {
  run_programs(loop, (struct kind){make_pipe, !on_windows()});
}

TEST(over_an_os_pipe) {
  run_programs(loop, (struct kind){make_os_pipe, false});
}

TEST(in_memory) {
  run_programs(loop, (struct kind){make_memory, true});
}

TEST(over_a_stream_of_the_users) {
  run_programs(loop, (struct kind){make_conduit, true});
}

#ifndef _WIN32
TEST(over_a_pty) {
  run_programs(loop, (struct kind){make_pty, false});
}
#endif
