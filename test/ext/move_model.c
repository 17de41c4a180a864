/* Echoing handles move at random among loops on several threads, some of them on io_uring. Their
 * peers stay on the first. The model of a channel is two counts: each byte has its place. */
#include <xuv.h>

#include "network.h"
#include "random.h"

enum {
  LOOPS = 3,
  CHANNELS = 9,
  ROUNDS = 250,
  LONGEST = 3000
};

/* Each end belongs to the thread that has its handle. */
struct end {
  union uv_any_handle handle;
  uint64_t seed;
  size_t sent, received;
  unsigned writes; /* in flight */
  char room[LONGEST];
};

struct echo {
  struct end end;
  xuv_move_t move;
  uv_loop_t *loop;
  xuv_scope_t *scope; /* or NULL */
  unsigned moves;
};

static struct channel {
  struct echo echo;
  struct end peer;
  unsigned rounds;
} channels[CHANNELS];

static struct host {
  uv_loop_t loop;
  uv_thread_t thread, self;
} hosts[LOOPS];

struct message {
  union uv_any_req request;
  char bytes[];
};

static void listen_to(struct end *end);
static void go_on(struct end *end);

static char byte_at(size_t place) {
  return (char)(place * 131 + place / 251);
}

static bool is_udp(const struct end *end) {
  return end->handle.handle.type == UV_UDP;
}

static struct channel *channel_of(const struct end *end) {
  return end->handle.handle.data;
}

static void check_thread(const struct echo *echo) {
  uv_thread_t self = uv_thread_self();
  EXPECT(echo->end.handle.handle.loop == echo->loop);
  EXPECT(uv_thread_equal(&((struct host *)echo->loop)->self, &self));
}

static void on_written(uv_write_t *write, int status) {
  struct end *end = write->data;
  EXPECT_OK(status);
  free(write);
  end->writes--;
  go_on(end);
}

static void on_sent(uv_udp_send_t *send, int status) {
  on_written((uv_write_t *)send, status);
}

static void send_next(struct end *end, size_t size) {
  struct message *message = malloc(sizeof *message + size);
  uv_buf_t buffer = uv_buf_init(message->bytes, (unsigned)size);
  for (size_t i = 0; i < size; i++)
    message->bytes[i] = byte_at(end->sent++);
  message->request.req.data = end;
  end->writes++;
  EXPECT_OK(
      is_udp(end)
          ? uv_udp_send(&message->request.udp_send, &end->handle.udp, &buffer, 1, NULL, on_sent)
          : uv_write(&message->request.write, &end->handle.stream, &buffer, 1, on_written));
}

/* The echoing end */

static void free_scope(uv_handle_t *scope) {
  free(scope);
}

static void on_arrived(xuv_move_t *move, int status) {
  struct echo *echo = move->data;
  EXPECT_OK(status);
  check_thread(echo);
  echo->moves++;
  listen_to(&echo->end);
  if (random_below(&echo->end.seed, 2)) {
    echo->scope = malloc(sizeof *echo->scope);
    EXPECT_OK(xuv_scope_init(echo->loop, echo->scope, free_scope));
    EXPECT_OK(xuv_scope_add_handle(echo->scope, move->handle, NULL));
  }
  go_on(&echo->end);
}

static void end_scope(struct echo *echo) {
  if (echo->scope)
    EXPECT_OK(xuv_scope_end(echo->scope, 0));
  echo->scope = NULL;
}

/* Returns whether it has left. */
static bool move_at_random(struct echo *echo) {
  if (random_below(&echo->end.seed, 12) > 0)
    return false;
  uv_loop_t *to = &hosts[random_below(&echo->end.seed, LOOPS)].loop;
  echo->move.data = echo;
  EXPECT_ERROR(xuv_move(&echo->move, &echo->end.handle.handle, to, on_arrived),
               echo->end.writes > 0 ? UV_EBUSY : 0);
  if (echo->end.writes > 0)
    return false;
  echo->loop = to;
  end_scope(echo);
  return true;
}

static void echo_on(struct echo *echo) {
  struct end *end = &echo->end;
  check_thread(echo);
  if (move_at_random(echo))
    return;
  size_t owed = end->received - end->sent;
  if (owed > 0 && end->writes == 0)
    send_next(end, owed);
}

static void let_loops_go(uv_handle_t *handle) {
  (void)handle;
  for (int i = 0; i < LOOPS; i++)
    EXPECT_OK(xuv_loop_unref(&hosts[i].loop));
}

/* The peer */

static void on_peer_closed(uv_handle_t *handle) {
  EXPECT_EQ(channel_of((struct end *)handle)->rounds, ROUNDS);
}

/* Small messages in a row are what takes a stream on to a ring. */
static void talk_on(struct channel *channel) {
  struct end *peer = &channel->peer;
  if (peer->received < peer->sent || peer->writes > 0)
    return;
  if (channel->rounds == ROUNDS) {
    if (is_udp(peer))
      EXPECT_EQ(uv_udp_try_send(&peer->handle.udp, text_buffer(""), 1, NULL), 0);
    CLOSE(peer, on_peer_closed);
    return;
  }
  channel->rounds++;
  for (unsigned count = 1 + random_below(&peer->seed, 2); count > 0; count--)
    send_next(peer, 1 + random_below(&peer->seed, random_below(&peer->seed, 16) ? 40 : LONGEST));
}

/* Both */

static void go_on(struct end *end) {
  struct channel *channel = channel_of(end);
  if (uv_is_closing(HANDLE_OF(end)))
    return;
  if (end == &channel->peer)
    talk_on(channel);
  else
    echo_on(&channel->echo);
}

static void lend_some(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  static _Thread_local char whole[2 * LONGEST];
  struct end *end = (struct end *)handle;
  (void)suggested;
  *buffer = is_udp(end) ? uv_buf_init(whole, sizeof whole)
                        : uv_buf_init(end->room, random_below(&end->seed, 6) ? LONGEST : 7);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  struct end *end = (struct end *)stream;
  if (size == UV_EOF) {
    EXPECT(end == &channel_of(end)->echo.end);
    CLOSE(end, let_loops_go);
    end_scope(&channel_of(end)->echo);
    return;
  }
  EXPECT_GE(size, 0);
  for (ssize_t i = 0; i < size; i++)
    EXPECT_EQ(buffer->base[i], byte_at(end->received++));
  if (size > 0)
    go_on(end);
}

/* An empty datagram is the end. */
static void on_received(uv_udp_t *udp, ssize_t size, const uv_buf_t *buffer,
                        const struct sockaddr *from, unsigned flags) {
  EXPECT_EQ(flags, 0);
  on_read((uv_stream_t *)udp, size == 0 && from ? UV_EOF : size, buffer);
}

static void listen_to(struct end *end) {
  EXPECT_OK(is_udp(end) ? uv_udp_recv_start(&end->handle.udp, lend_some, on_received)
                        : uv_read_start(&end->handle.stream, lend_some, on_read));
}

static void on_timeout(uv_stream_t *stream) {
  FAIL("stream %p has waited for an hour", (void *)stream);
}

static void connect_ends(uv_loop_t *loop, union uv_any_handle *a, union uv_any_handle *b,
                         int kind) {
  if (kind == 0) {
    int ports[] = {udp_bound(loop, &a->udp), udp_bound(loop, &b->udp)};
    EXPECT_OK(uv_udp_connect(&a->udp, loopback(ports[1])));
    EXPECT_OK(uv_udp_connect(&b->udp, loopback(ports[0])));
    return;
  }
  if (kind == 1) {
    pipe_pair(loop, &a->pipe, &b->pipe, 0);
  } else {
    tcp_pair(loop, &a->tcp, &b->tcp);
    EXPECT_OK(uv_tcp_nodelay(&a->tcp, 1));
    EXPECT_OK(uv_tcp_nodelay(&b->tcp, 1));
  }
  EXPECT_OK(xuv_stream_set_idle_timeout(&a->stream, 3600000, on_timeout));
}

static void run_host(void *argument) {
  struct host *host = argument;
  host->self = uv_thread_self();
  EXPECT_EQ(uv_run(&host->loop, UV_RUN_DEFAULT), 0);
  EXPECT_OK(uv_loop_close(&host->loop));
}

TEST_BARE(no_byte_is_lost_repeated_or_reordered) {
  for (int i = 0; i < LOOPS; i++) {
    EXPECT_OK(uv_loop_init(&hosts[i].loop));
    if (i > 0)
      EXPECT_OK(uv_loop_configure(&hosts[i].loop, UV_LOOP_USE_IO_URING_SQPOLL));
  }
  for (int i = 0; i < CHANNELS; i++)
    connect_ends(&hosts->loop, &channels[i].echo.end.handle, &channels[i].peer.handle, i % 4);
  for (int i = 0; i < CHANNELS; i++) {
    struct end *ends[] = {&channels[i].echo.end, &channels[i].peer};
    channels[i].echo.loop = &hosts->loop;
    for (int e = 0; e < 2; e++) {
      ends[e]->handle.handle.data = &channels[i];
      ends[e]->seed = (uint64_t)i * 2 + (uint64_t)e;
      listen_to(ends[e]);
    }
    for (int host = 0; host < LOOPS; host++)
      EXPECT_OK(xuv_loop_ref(&hosts[host].loop));
    talk_on(&channels[i]);
  }
  for (int i = 0; i < LOOPS; i++)
    EXPECT_OK(uv_thread_create(&hosts[i].thread, run_host, &hosts[i]));
  for (int i = 0; i < LOOPS; i++)
    EXPECT_OK(uv_thread_join(&hosts[i].thread));
  for (int i = 0; i < CHANNELS; i++) {
    EXPECT_EQ(channels[i].echo.end.received, channels[i].peer.sent);
    EXPECT_GT(channels[i].echo.moves, 10);
  }
}
