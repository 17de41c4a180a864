/* Connecting by name through the C library's resolver, in a private network with a hosts file and a
 * name server of the test's own. That server says that every name is 127.0.0.1 and ::1. */
#include <unistd.h>
#include <xuv.h>

#include "namespaces.h"
#include "network.h"

enum {
  PORT = 8000,
  TYPE_A = 1,
  TYPE_AAAA = 28,
  HEADER_SIZE = 12,
  CROWD = 70 /* more lookups than any pool runs at once */
};

static uv_udp_t name_server;
static uv_tcp_t server;
static int queries;

/* Queries of this type wait for their answer until the end of the test. */
static int ignored_type;
static struct reply {
  union address to;
  unsigned size;
  char packet[512];
} replies[4 * CROWD];
static size_t replies_held;

static void send_reply(struct reply *reply) {
  uv_buf_t buffer = uv_buf_init(reply->packet, reply->size);
  EXPECT_EQ(uv_udp_try_send(&name_server, &buffer, 1, &reply->to.any), reply->size);
}

static void answer(uv_udp_t *udp, ssize_t size, const uv_buf_t *buffer, const struct sockaddr *from,
                   unsigned flags) {
  (void)udp, (void)flags;
  if (size <= HEADER_SIZE)
    return;
  queries++;
  EXPECT_LT(replies_held, COUNT_OF(replies));
  struct reply *reply = &replies[replies_held];
  char *packet = reply->packet;
  size_t end = HEADER_SIZE + strlen(buffer->base + HEADER_SIZE) + 5;
  memcpy(packet, buffer->base, end);
  char type = packet[end - 3];
  memcpy(packet + 2, (const uint8_t[]){0x81, 0x80, 0, 1, 0, 1, 0, 0, 0, 0}, 10);
  uint8_t length = type == TYPE_A ? 4 : 16;
  memcpy(packet + end,
         (const uint8_t[]){0xc0, HEADER_SIZE, 0, (uint8_t)type, 0, 1, 0, 0, 0, 0, 0, length}, 12);
  EXPECT_OK(uv_inet_pton(type == TYPE_A ? AF_INET : AF_INET6, type == TYPE_A ? "127.0.0.1" : "::1",
                         packet + end + 12));
  reply->size = (unsigned)end + 12 + length;
  memcpy(&reply->to, from, sizeof reply->to.ip4);
  if (type == ignored_type)
    replies_held++;
  else
    send_reply(reply);
}

static void ignore_client(uv_stream_t *listener, int status) {
  (void)listener;
  EXPECT_OK(status);
}

static void start_network(uv_loop_t *loop, const char *hosts) {
  enter_namespaces();
  SKIP_IF(!has_ipv6(), "this machine has no IPv6 loopback address");
  overlay_file("/etc/hosts", hosts);
  overlay_file("/etc/resolv.conf", "nameserver 127.0.0.1\noptions timeout:30 attempts:5\n");
  if (access("/etc/nsswitch.conf", F_OK) == 0)
    overlay_file("/etc/nsswitch.conf", "hosts: files dns\n");
  EXPECT_OK(uv_udp_init(loop, &name_server));
  EXPECT_OK(uv_udp_bind(&name_server, loopback(53), 0));
  EXPECT_OK(uv_udp_recv_start(&name_server, lend_buffer, answer));
  struct sockaddr_in6 any;
  EXPECT_OK(uv_ip6_addr("::", PORT, &any));
  EXPECT_OK(uv_tcp_init(loop, &server));
  EXPECT_OK(uv_tcp_bind(&server, (struct sockaddr *)&any, 0));
  EXPECT_OK(uv_listen(STREAM_OF(&server), 4 * CROWD, ignore_client));
}

/* Connects, and gives the peer's address. */
static const char *reached(uv_loop_t *loop, const char *host) {
  static char text[64];
  uv_tcp_t client = {0};
  uv_connect_t request = {0};
  union address peer;
  int size = sizeof peer;
  EXPECT_OK(uv_tcp_init(loop, &client));
  EXPECT_OK(xuv_tcp_connect_name(&request, &client, host, "8000", note_connect));
  AWAIT_NOTES(loop, "connect:ok");
  EXPECT_OK(uv_tcp_getpeername(&client, &peer.any, &size));
  EXPECT_OK(uv_ip_name(&peer.any, text, sizeof text));
  CLOSE(&client, note_close);
  AWAIT_NOTES(loop, "close");
  return text;
}

/* Without time passing, IPv6 wins whenever it has an address. */
static void stop_clock(uv_loop_t *loop) {
  EXPECT_OK(xuv_set_clock(loop, XUV_CLOCK_MANUAL));
}

/* musl's resolver passes over a line that is indented, or that the file ends in. */
#ifdef __GLIBC__
#  define BLANK " "
#  define LAST_NEWLINE ""
#else
#  define BLANK ""
#  define LAST_NEWLINE "\n"
#endif

TEST(a_name_in_the_hosts_file_is_never_asked_of_a_name_server) {
  start_network(loop, "127.0.0.1 localhost\n"
                      "# ::1 localhost\n" BLANK "127.0.0.2\tfirst.test  Second.Test#third.test\n"
                      "127.0.0.3 xn--caf-dma.test both.test\n"
                      "::1 both.test six.test\n"
                      "127.0.0.4 last.test" LAST_NEWLINE);
  stop_clock(loop);
  EXPECT_STR(reached(loop, "localhost"), "127.0.0.1");
  EXPECT_STR(reached(loop, "FIRST.test"), "127.0.0.2");
  EXPECT_STR(reached(loop, "second.test"), "127.0.0.2");
  EXPECT_STR(reached(loop, "last.test"), "127.0.0.4");
  EXPECT_STR(reached(loop, "caf\xC3\xA9.test"), "127.0.0.3");
  EXPECT_STR(reached(loop, "both.test"), "::1");
  EXPECT_STR(reached(loop, "six.test"), "::1");
  EXPECT_STR(reached(loop, "127.0.0.5"), "127.0.0.5");
  settle(loop);
  EXPECT_EQ(queries, 0);
  close_all(loop);
}

TEST(a_name_that_the_hosts_file_only_mentions_is_asked_of_the_name_server) {
  start_network(loop, "127.0.0.2 name.test.example a-name.test # name.test\n"
                      "nonsense name.test\n");
  stop_clock(loop);
  EXPECT_STR(reached(loop, "name.test"), "::1");
  close_all(loop);
}

static int connected;

static void count_connect(uv_connect_t *request, int status) {
  EXPECT_OK(status);
  connected++;
  CLOSE(request->handle, NULL);
}

static void note_lookup(uv_getaddrinfo_t *request, int status, struct addrinfo *list) {
  (void)request;
  note_status(NULL, "lookup", status);
  uv_freeaddrinfo(list);
}

static void expect_connects_without(uv_loop_t *loop, int type) {
  static uv_tcp_t clients[CROWD];
  static uv_connect_t requests[CROWD];
  start_network(loop, "");
  ignored_type = type;
  for (int i = 0; i < CROWD; i++) {
    EXPECT_OK(uv_tcp_init(loop, &clients[i]));
    EXPECT_OK(xuv_tcp_connect_name(&requests[i], &clients[i], "name.test", "8000", count_connect));
    RUN_UNTIL(loop, connected > i - CROWD / 7);
  }
  RUN_UNTIL(loop, connected == CROWD);
  EXPECT_STR(reached(loop, "other.test"), type == TYPE_A ? "::1" : "127.0.0.1");
  uv_getaddrinfo_t lookup;
  EXPECT_OK(uv_getaddrinfo(loop, &lookup, note_lookup, "127.0.0.1", NULL, NULL));
  AWAIT_NOTES(loop, "lookup:ok");

  ignored_type = 0;
  while (replies_held > 0)
    send_reply(&replies[--replies_held]);
  uv_unref(HANDLE_OF(&name_server));
  uv_unref(HANDLE_OF(&server));
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  close_all(loop);
}

TEST(connects_go_on_while_ipv6_queries_are_never_answered) {
  expect_connects_without(loop, TYPE_AAAA);
}

TEST(connects_go_on_while_ipv4_queries_are_never_answered) {
  expect_connects_without(loop, TYPE_A);
}

TEST(unanswered_queries_do_not_use_up_a_pool_of_fixed_size) {
  EXPECT_OK(uv_os_setenv("UV_THREADPOOL_SIZE", "1"));
  expect_connects_without(loop, TYPE_AAAA);
}
