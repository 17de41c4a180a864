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
  HEADER_SIZE = 12
};

static uv_udp_t name_server;
static uv_tcp_t server;
static int queries;

static void answer(uv_udp_t *udp, ssize_t size, const uv_buf_t *buffer, const struct sockaddr *from,
                   unsigned flags) {
  (void)flags;
  if (size <= HEADER_SIZE)
    return;
  queries++;
  char packet[512];
  size_t end = HEADER_SIZE + strlen(buffer->base + HEADER_SIZE) + 5;
  memcpy(packet, buffer->base, end);
  char type = packet[end - 3];
  memcpy(packet + 2, (const uint8_t[]){0x81, 0x80, 0, 1, 0, 1, 0, 0, 0, 0}, 10);
  uint8_t length = type == TYPE_A ? 4 : 16;
  memcpy(packet + end,
         (const uint8_t[]){0xc0, HEADER_SIZE, 0, (uint8_t)type, 0, 1, 0, 0, 0, 0, 0, length}, 12);
  EXPECT_OK(uv_inet_pton(type == TYPE_A ? AF_INET : AF_INET6, type == TYPE_A ? "127.0.0.1" : "::1",
                         packet + end + 12));
  uv_buf_t reply = uv_buf_init(packet, (unsigned)end + 12 + length);
  EXPECT_EQ(uv_udp_try_send(udp, &reply, 1, from), reply.len);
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
  EXPECT_OK(uv_listen(STREAM_OF(&server), 128, ignore_client));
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

TEST(a_name_in_the_hosts_file_is_never_asked_of_a_name_server) {
  start_network(loop, "127.0.0.1 localhost\n"
                      "# ::1 localhost\n"
                      " 127.0.0.2\tfirst.test  Second.Test#third.test\n"
                      "127.0.0.3 xn--caf-dma.test both.test\n"
                      "::1 both.test six.test\n"
                      "127.0.0.4 last.test");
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
