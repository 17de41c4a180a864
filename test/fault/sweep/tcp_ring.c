/* A scenario for TCP on io_uring. Whatever the ring is refused, readiness carries on. */
#include "network.h"
#include "scenario.h"

enum {
  CLIENTS = 8, /* enough for a burst of accepts */
  TALKERS = 2,
  PIECE = TEXT_SIZE / 6,
};

static uv_tcp_t streams[CLIENTS];
static unsigned accepted;
static struct talker {
  size_t received;
  uv_write_t writes[TEXT_SIZE];
} talkers[TALKERS];

static void on_connection(uv_stream_t *server, int status) {
  EXPECT_OK(status);
  EXPECT_OK(uv_tcp_init(server->loop, &streams[accepted]));
  EXPECT_OK(uv_accept(server, STREAM_OF(&streams[accepted++])));
}

static void echo(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  struct talker *talker = &talkers[(uv_tcp_t *)stream - streams];
  if (!observe(size, "a read") || size == 0)
    return;
  uv_write_t *write = &talker->writes[talker->received];
  uv_buf_t text = text_part(talker->received, talker->received + (size_t)size);
  EXPECT_MEM(buffer->base, text.base, text.len);
  talker->received += text.len;
  (void)observe(REQUEST(write, uv_write(write, stream, &text, 1, on_write)), "a reply");
}

static void expect_echo(int peer) {
  char text[TEXT_SIZE];
  for (size_t size = 0; size < sizeof text; size++)
    EXPECT_EQ(recv(peer, text + size, 1, 0), 1);
  EXPECT_MEM(text, text_part(0, TEXT_SIZE).base, sizeof text);
}

SCENARIO(tcp_on_a_ring) {
  static uv_tcp_t server;
  int peers[CLIENTS];
  accepted = 0;
  memset(talkers, 0, sizeof talkers);
  EXPECT_OK(uv_loop_configure(loop, UV_LOOP_USE_IO_URING_SQPOLL));
  int port = tcp_listener(loop, &server, on_connection);
  for (int i = 0; i < CLIENTS; i++) {
    peers[i] = own_descriptor(socket(AF_INET, SOCK_STREAM, 0));
    EXPECT_OK(connect(peers[i], loopback(port), sizeof(struct sockaddr_in)));
    EXPECT_OK(setsockopt(peers[i], IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)));
  }
  faults_begin();
  AWAIT(accepted == CLIENTS);
  for (int i = 0; i < TALKERS; i++)
    TRY(uv_read_start(STREAM_OF(&streams[i]), lend_buffer, echo));
  for (size_t end = PIECE; end <= TEXT_SIZE; end += PIECE) {
    for (int i = 0; i < TALKERS; i++)
      UNHARMED(EXPECT_EQ(send(peers[i], text_part(end - PIECE, end).base, PIECE, 0), PIECE));
    AWAIT(talkers[0].received == end && talkers[1].received == end);
    await_requests();
  }
  for (int i = 0; i < TALKERS; i++)
    UNHARMED(expect_echo(peers[i]));
}
