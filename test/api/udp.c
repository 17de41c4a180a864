/* UDP. */
#include "network.h"
#include "probes.h"
#include "systems.h"

static uv_udp_t sender, receiver;
static uv_udp_send_t s1 = {.data = "s1"}, s2 = {.data = "s2"};
static int port;

static void open_both(uv_loop_t *loop, uv_udp_recv_cb cb) {
  port = udp_bound(loop, &receiver);
  udp_bound(loop, &sender);
  if (cb)
    EXPECT_OK(uv_udp_recv_start(&receiver, lend_buffer, cb));
}

static void send_now(const char *text) {
  EXPECT_EQ(uv_udp_try_send(&sender, text_buffer(text), 1, loopback(port)), strlen(text));
}

static int option_of(uv_udp_t *udp, int level, int name) {
  uv_os_fd_t descriptor;
  int value = 0;
  socklen_t size = sizeof value;
  NEEDS_OS_SOCKETS();
  EXPECT_OK(uv_fileno(HANDLE_OF(udp), &descriptor));
  EXPECT_EQ(getsockopt((uv_os_sock_t)descriptor, level, name, (char *)&value, &size), 0);
  return value;
}

TEST(init_ex_checks_its_flags) {
  uv_os_fd_t descriptor;
  EXPECT_ERROR(uv_udp_init_ex(loop, &sender, 47), UV_EINVAL);
  EXPECT_ERROR(uv_udp_init_ex(loop, &sender, AF_INET | 0x1000), UV_EINVAL);
  EXPECT_OK(uv_udp_init_ex(loop, &sender, AF_INET));
  EXPECT_EQ(option_of(&sender, SOL_SOCKET, SO_TYPE), SOCK_DGRAM);
  EXPECT_OK(uv_udp_init_ex(loop, &receiver, AF_UNSPEC));
  EXPECT_ERROR(uv_fileno(HANDLE_OF(&receiver), &descriptor), UV_EBADF);
  EXPECT(!uv_udp_using_recvmmsg(&receiver));
  close_all(loop);
}

TEST(bind_returns_its_errors) {
  union address unknown = {0};
  port = udp_bound(loop, &receiver);
  EXPECT(!uv_loop_alive(loop));
  EXPECT_ERROR(uv_udp_bind(&receiver, loopback(0), 0), UV_EINVAL);
  EXPECT_OK(uv_udp_init(loop, &sender));
  EXPECT_ERROR(uv_udp_bind(&sender, &unknown.any, 0), UV_EINVAL);
  EXPECT_ERROR(uv_udp_bind(&sender, loopback(0), 0x4000), UV_EINVAL);
  EXPECT_ERROR(uv_udp_bind(&sender, loopback(port), 0), UV_EADDRINUSE);
  close_all(loop);
}

#ifdef TEST_ON_KQUEUE
#  define SHARING_OPTION SO_REUSEPORT
#else
#  define SHARING_OPTION SO_REUSEADDR
#endif

static void share_a_port(uv_loop_t *loop, unsigned flag) {
  EXPECT_OK(uv_udp_init(loop, &receiver));
  EXPECT_OK(uv_udp_init(loop, &sender));
  bool is_supported = flag != UV_UDP_REUSEPORT || can_balance_ports();
  EXPECT_ERROR(uv_udp_bind(&receiver, loopback(0), flag), is_supported ? 0 : UV_ENOTSUP);
  SKIP_IF(!is_supported, "this system cannot balance a port");
  EXPECT_OK(uv_udp_bind(&sender, loopback(udp_port(&receiver)), flag));
  close_all(loop);
}

TEST(reuseaddr_shares_a_port) {
  share_a_port(loop, UV_UDP_REUSEADDR);
}

TEST(reuseport_shares_a_port) {
  share_a_port(loop, UV_UDP_REUSEPORT);
}

static void check_sender(uv_udp_t *udp, ssize_t size, const uv_buf_t *buffer,
                         const struct sockaddr *from, unsigned flags) {
  if (from)
    EXPECT_EQ(port_of((const union address *)from), udp_port(&sender));
  note_receive(udp, size, buffer, from, flags);
}

TEST(datagrams_keep_their_bounds_and_name_their_sender_even_when_empty) {
  uv_buf_t parts[6];
  open_both(loop, check_sender);
  for (size_t i = 0; i < COUNT_OF(parts); i++)
    parts[i] = uv_buf_init(&"abcdef"[i], 1);
  send_now("one");
  send_now("");
  EXPECT_OK(uv_udp_send(&s1, &sender, parts, COUNT_OF(parts), loopback(port), NULL));
  memset(parts, 0, sizeof parts);
  AWAIT_NOTES(loop, "receive:one receive: receive:abcdef");
  close_all(loop);
}

TEST(ipv6_carries_datagrams) {
  SKIP_IF(!has_ipv6(), "no IPv6 on loopback");
  EXPECT_OK(uv_udp_init(loop, &receiver));
  EXPECT_OK(uv_udp_init(loop, &sender));
  EXPECT_OK(uv_udp_bind(&receiver, loopback6(0), UV_UDP_IPV6ONLY));
  EXPECT(option_of(&receiver, IPPROTO_IPV6, IPV6_V6ONLY));
  EXPECT_OK(uv_udp_set_ttl(&receiver, 9));
  EXPECT_EQ(option_of(&receiver, IPPROTO_IPV6, IPV6_UNICAST_HOPS), 9);
  EXPECT_OK(uv_udp_set_multicast_ttl(&receiver, 8));
  EXPECT_EQ(option_of(&receiver, IPPROTO_IPV6, IPV6_MULTICAST_HOPS), 8);
  EXPECT_OK(uv_udp_set_multicast_loop(&receiver, 0));
  /* macOS has no way back to the default. */
  if (!SKIP_PART_IF(under_qemu(), "QEMU does not pass on the choice of interface"))
    EXPECT_ERROR(uv_udp_set_multicast_interface(&receiver, NULL),
                 on_macos() ? UV_EADDRNOTAVAIL : 0);
  EXPECT_OK(uv_udp_recv_start(&receiver, lend_buffer, check_sender));
  EXPECT_OK(uv_udp_send(&s1, &sender, text_buffer("six"), 1, loopback6(udp_port(&receiver)), NULL));
  AWAIT_NOTES(loop, "receive:six");
  close_all(loop);
}

TEST(sends_are_counted_until_their_callbacks) {
  open_both(loop, NULL);
  EXPECT_OK(uv_udp_send(&s1, &sender, text_buffer("abc"), 1, loopback(port), note_send));
  EXPECT_OK(uv_udp_send(&s2, &sender, text_buffer("de"), 1, loopback(port), note_send));
  EXPECT(s1.handle == &sender && uv_is_active(HANDLE_OF(&sender)));
  EXPECT_EQ(uv_udp_get_send_queue_count(&sender), 2);
  EXPECT_EQ(uv_udp_get_send_queue_size(&sender), 5);
  EXPECT_ERROR(uv_udp_try_send(&sender, text_buffer("x"), 1, loopback(port)), UV_EAGAIN);
  EXPECT_NOTES("");
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT_NOTES("s1:send:ok s2:send:ok");
  EXPECT(sender.send_queue_count == 0 && sender.send_queue_size == 0);
  close_all(loop);
}

TEST(closing_reports_what_was_sent_and_cancels_the_rest) {
  open_both(loop, NULL);
  EXPECT_OK(uv_udp_send(&s1, &sender, text_buffer("a"), 1, loopback(port), note_send));
  EXPECT_OK(uv_udp_send(&s2, &sender, text_buffer("b"), 1, loopback(port), note_send));
  CLOSE(&sender, note_close);
  uv_run(loop, UV_RUN_DEFAULT);
  EXPECT_NOTES(on_windows() && !strstr(notes(), "ECANCELED")
                   ? "s1:send:ok s2:send:ok close"
                   : "s1:send:ok s2:send:ECANCELED close");
  close_all(loop);
}

TEST(a_datagram_too_large_fails_alone) {
  uv_buf_t large = uv_buf_init(bulk_buffer()->base, 70000);
  open_both(loop, NULL);
  EXPECT_ERROR(uv_udp_try_send(&sender, &large, 1, loopback(port)), UV_EMSGSIZE);
  EXPECT_OK(uv_udp_send(&s1, &sender, &large, 1, loopback(port), note_send));
  EXPECT_OK(uv_udp_send(&s2, &sender, text_buffer("b"), 1, loopback(port), note_send));
  AWAIT_NOTES(loop, "s1:send:EMSGSIZE s2:send:ok");
  close_all(loop);
}

TEST(a_connected_handle_takes_no_address_and_any_other_needs_one) {
  union address peer = {0};
  int size = sizeof peer;
  open_both(loop, note_receive);
  EXPECT_ERROR(uv_udp_connect(&sender, NULL), UV_ENOTCONN);
  EXPECT_ERROR(uv_udp_connect(&sender, &peer.any), UV_EINVAL);
  EXPECT_ERROR(uv_udp_send(&s1, &sender, text_buffer("x"), 1, &peer.any, NULL), UV_EINVAL);
  EXPECT_ERROR(uv_udp_send(&s1, &sender, text_buffer("x"), 1, NULL, NULL), UV_EDESTADDRREQ);
  EXPECT_OK(uv_udp_connect(&sender, loopback(port)));
  EXPECT_ERROR(uv_udp_connect(&sender, loopback(port)), UV_EISCONN);
  EXPECT_OK(uv_udp_getpeername(&sender, &peer.any, &size));
  EXPECT_EQ(port_of(&peer), port);
  EXPECT_ERROR(uv_udp_send(&s1, &sender, text_buffer("x"), 1, loopback(port), NULL), UV_EISCONN);
  EXPECT_ERROR(uv_udp_try_send(&sender, text_buffer("x"), 1, loopback(port)), UV_EISCONN);
  EXPECT_EQ(uv_udp_try_send(&sender, text_buffer("a"), 1, NULL), 1);
  EXPECT_OK(uv_udp_send(&s1, &sender, text_buffer("b"), 1, NULL, NULL));
  AWAIT_NOTES(loop, "receive:a receive:b");
  EXPECT_OK(uv_udp_connect(&sender, NULL));
  EXPECT_ERROR(uv_udp_getpeername(&sender, &peer.any, &size), UV_ENOTCONN);
  EXPECT_ERROR(uv_udp_try_send(&sender, text_buffer("x"), 1, NULL), UV_EDESTADDRREQ);
  close_all(loop);
}

static void expect_address_to_outlast_a_peer(uv_loop_t *loop, const char *own, const char *peer) {
  union address address, before = {0}, after = {0};
  bool is_ip6 = strchr(own, ':');
  EXPECT_OK(is_ip6 ? uv_ip6_addr(own, 0, &address.ip6) : uv_ip4_addr(own, 0, &address.ip4));
  EXPECT_OK(uv_udp_init(loop, &receiver));
  EXPECT_OK(uv_udp_bind(&receiver, &address.any, 0));
  EXPECT_OK(uv_udp_getsockname(&receiver, &before.any, &(int){sizeof before}));
  EXPECT_OK(is_ip6 ? uv_ip6_addr(peer, 9, &address.ip6) : uv_ip4_addr(peer, 9, &address.ip4));
  for (int round = 0; round < 2; round++) {
    EXPECT_OK(uv_udp_connect(&receiver, &address.any));
    EXPECT_OK(uv_udp_connect(&receiver, NULL));
    EXPECT_OK(uv_udp_getsockname(&receiver, &after.any, &(int){sizeof after}));
    EXPECT_EQ(port_of(&after), port_of(&before));
#ifdef __linux__ /* the BSDs go back to the wildcard */
    EXPECT_MEM((char *)&after, (char *)&before, sizeof after);
#endif
  }
  port = port_of(&before);
  EXPECT_OK(uv_udp_init(loop, &sender));
  EXPECT_EQ(
      uv_udp_try_send(&sender, text_buffer("x"), 1, is_ip6 ? loopback6(port) : loopback(port)), 1);
  EXPECT_OK(uv_udp_recv_start(&receiver, lend_buffer, note_receive));
  AWAIT_NOTES(loop, "receive:x");
  close_all(loop);
}

TEST(a_port_that_the_system_chose_outlasts_a_disconnect) {
  DIFFERS("udp-keeps-port");
  SKIP_IF(under_wine(), "Wine lets Linux take the port of a socket that disconnects");
  expect_address_to_outlast_a_peer(loop, "127.0.0.1", "127.0.0.1");
  expect_address_to_outlast_a_peer(loop, "0.0.0.0", "127.0.0.1");
  SKIP_IF(!has_ipv6(), "no IPv6 on loopback");
  expect_address_to_outlast_a_peer(loop, "::1", "::1");
  expect_address_to_outlast_a_peer(loop, "::", "::1");
}

TEST(try_send2_sends_a_batch) {
  enum {
    BATCH = 3
  };
  uv_buf_t texts[] = {*text_buffer("a"), uv_buf_init("b", 1), uv_buf_init("c", 1),
                      uv_buf_init("d", 1)};
  uv_buf_t *vectors[BATCH] = {&texts[0], &texts[1], &texts[3]};
  unsigned lengths[BATCH] = {1, 2, 1};
  open_both(loop, note_receive);
  struct sockaddr *target = (struct sockaddr *)loopback(port);
  struct sockaddr *targets[BATCH] = {target, target, target};
  EXPECT_ERROR(uv_udp_try_send2(&sender, 0, vectors, lengths, targets, 0), UV_EINVAL);
  EXPECT_ERROR(uv_udp_try_send2(&sender, BATCH, vectors, lengths, targets, 1), UV_EINVAL);
  EXPECT_EQ(uv_udp_try_send2(&sender, BATCH, vectors, lengths, targets, 0), BATCH);
  AWAIT_NOTES(loop, "receive:a receive:bc receive:d");
  EXPECT_OK(uv_udp_send(&s1, &sender, texts, 1, target, NULL));
  EXPECT_ERROR(uv_udp_try_send2(&sender, BATCH, vectors, lengths, targets, 0), UV_EAGAIN);
  close_all(loop);
}

TEST(recv_start_checks_its_arguments_and_binds_if_need_be) {
  EXPECT_OK(uv_udp_init(loop, &receiver));
  EXPECT_ERROR(uv_udp_recv_start(&receiver, NULL, note_receive), UV_EINVAL);
  EXPECT_ERROR(uv_udp_recv_start(&receiver, lend_buffer, NULL), UV_EINVAL);
  EXPECT_OK(uv_udp_recv_stop(&receiver));
  EXPECT_OK(uv_udp_recv_start(&receiver, lend_buffer, note_receive));
  EXPECT(uv_loop_alive(loop) && udp_port(&receiver) != 0);
  EXPECT_ERROR(uv_udp_recv_start(&receiver, lend_buffer, note_receive), UV_EALREADY);
  EXPECT_OK(uv_udp_recv_stop(&receiver));
  EXPECT(!uv_loop_alive(loop));
  close_all(loop);
}

static void receive_once(uv_udp_t *udp, ssize_t size, const uv_buf_t *buffer,
                         const struct sockaddr *from, unsigned flags) {
  note_receive(udp, size, buffer, from, flags);
  if (size != 0)
    EXPECT_OK(uv_udp_recv_stop(udp));
}

static void lend_two_bytes(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  EXPECT_EQ(suggested, 65536);
  lend_buffer(handle, suggested, buffer);
  buffer->len = 2;
}

TEST(stopping_and_refusing_a_buffer_lose_nothing_and_a_small_buffer_cuts) {
  open_both(loop, receive_once);
  send_now("first");
  send_now("second");
  send_now("3");
  uv_run(loop, UV_RUN_DEFAULT);
  EXPECT_NOTES("receive:first");
  EXPECT_OK(uv_udp_recv_start(&receiver, refuse_buffer, receive_once));
  AWAIT_NOTES(loop, "receive:ENOBUFS");
  EXPECT_OK(uv_udp_recv_start(&receiver, lend_two_bytes, note_receive));
  AWAIT_NOTES(loop, "partial:se receive:3");
  close_all(loop);
}

TEST(options_need_a_socket_and_a_value_in_range) {
  EXPECT_OK(uv_udp_init(loop, &sender));
  EXPECT_ERROR(uv_udp_set_ttl(&sender, 1), UV_EBADF);
  EXPECT_ERROR(uv_udp_set_broadcast(&sender, 1), UV_EBADF);
  EXPECT_ERROR(uv_udp_set_multicast_loop(&sender, 1), UV_EBADF);
  EXPECT_OK(uv_udp_bind(&sender, loopback(0), 0));
  EXPECT_ERROR(uv_udp_set_ttl(&sender, 0), UV_EINVAL);
  EXPECT_ERROR(uv_udp_set_ttl(&sender, 256), UV_EINVAL);
  EXPECT_ERROR(uv_udp_set_multicast_ttl(&sender, 256), UV_EINVAL);
  EXPECT_ERROR(uv_udp_set_multicast_ttl(&sender, -2), UV_EINVAL);
  EXPECT_ERROR(uv_udp_set_multicast_interface(&sender, "nonsense"), UV_EINVAL);
  EXPECT_OK(uv_udp_set_ttl(&sender, 255));
  EXPECT_OK(uv_udp_set_multicast_ttl(&sender, 7));
  EXPECT_OK(uv_udp_set_multicast_loop(&sender, 0));
  EXPECT_OK(uv_udp_set_broadcast(&sender, 1));
  EXPECT_EQ(option_of(&sender, IPPROTO_IP, IP_TTL), 255);
  EXPECT_EQ(option_of(&sender, IPPROTO_IP, IP_MULTICAST_TTL), 7);
  EXPECT(!option_of(&sender, IPPROTO_IP, IP_MULTICAST_LOOP));
  EXPECT(option_of(&sender, SOL_SOCKET, SO_BROADCAST));
  close_all(loop);
}

static const char group[] = "239.255.42.99";
static const char local[] = "127.0.0.1";

/* With a time to live of 0, on the loopback interface: it cannot leave this machine. */
static void send_to_group(const char *text) {
  union address address;
  SKIP_IF(under_qemu(), "QEMU does not pass on the choice of interface");
  EXPECT_OK(uv_udp_set_multicast_interface(&sender, local));
  EXPECT_OK(uv_udp_set_multicast_ttl(&sender, 0));
  EXPECT_OK(uv_ip4_addr(group, udp_port(&receiver), &address.ip4));
  EXPECT_EQ(uv_udp_try_send(&sender, text_buffer(text), 1, &address.any), strlen(text));
}

TEST(a_member_receives_what_is_sent_to_its_group) {
  udp_bound(loop, &sender);
  EXPECT_OK(uv_udp_init(loop, &receiver));
  EXPECT_ERROR(uv_udp_set_membership(&receiver, "nonsense", local, UV_JOIN_GROUP), UV_EINVAL);
  EXPECT_ERROR(uv_udp_set_membership(&receiver, group, "nonsense", UV_JOIN_GROUP), UV_EINVAL);
  EXPECT_ERROR(uv_udp_set_membership(&receiver, group, local, (uv_membership)7), UV_EINVAL);
  EXPECT_OK(uv_udp_set_membership(&receiver, group, local, UV_JOIN_GROUP));
  EXPECT_OK(uv_udp_recv_start(&receiver, lend_buffer, note_receive));
  send_to_group("all");
  AWAIT_NOTES(loop, "receive:all");
  EXPECT_OK(uv_udp_set_membership(&receiver, group, local, UV_LEAVE_GROUP));
  EXPECT_ERROR(uv_udp_set_membership(&receiver, group, local, UV_LEAVE_GROUP),
               under_wine() ? UV_EINVAL : UV_EADDRNOTAVAIL);
  close_all(loop);
}

TEST(a_source_member_receives_from_that_source_only) {
  udp_bound(loop, &sender);
  EXPECT_OK(uv_udp_init(loop, &receiver));
  EXPECT_ERROR(uv_udp_set_source_membership(&receiver, group, local, "nonsense", UV_JOIN_GROUP),
               UV_EINVAL);
  int status = uv_udp_set_source_membership(&receiver, group, local, "127.0.0.2", UV_JOIN_GROUP);
  EXPECT_ERROR(status, has_source_multicast() ? 0 : UV_ENOSYS);
  SKIP_IF(!has_source_multicast(), "this system has no source membership");
  SKIP_IF(under_wine(), "Wine swaps the source and the interface of a membership");
  EXPECT_OK(uv_udp_recv_start(&receiver, lend_buffer, note_receive));
  send_to_group("unheard");
  settle(loop);
  EXPECT_OK(uv_udp_set_source_membership(&receiver, group, local, local, UV_JOIN_GROUP));
  send_to_group("heard");
  AWAIT_NOTES(loop, "receive:heard");
  EXPECT_OK(uv_udp_set_source_membership(&receiver, group, local, local, UV_LEAVE_GROUP));
  close_all(loop);
}

TEST(open_adopts_a_socket_and_sees_that_it_is_connected) {
  port = udp_bound(loop, &receiver);
  NEEDS_OS_SOCKETS();
  uv_os_sock_t raw = socket(AF_INET, SOCK_DGRAM, 0);
  EXPECT_EQ(connect(raw, loopback(port), sizeof(struct sockaddr_in)), 0);
  EXPECT_ERROR(uv_udp_open(&receiver, raw), UV_EBUSY);
  EXPECT_OK(uv_udp_init(loop, &sender));
  EXPECT_OK(uv_udp_open(&sender, raw));
  EXPECT(option_of(&sender, SOL_SOCKET, SHARING_OPTION) || on_windows());
  EXPECT_EQ(uv_udp_try_send(&sender, text_buffer("x"), 1, NULL), 1);
  EXPECT_OK(uv_udp_recv_start(&receiver, lend_buffer, check_sender));
  AWAIT_NOTES(loop, "receive:x");
  close_all(loop);
}

TEST(open_ex_reuses_the_address_only_when_asked) {
  EXPECT_OK(uv_udp_init(loop, &sender));
  EXPECT_OK(uv_udp_init(loop, &receiver));
  NEEDS_OS_SOCKETS();
  uv_os_sock_t raw = socket(AF_INET, SOCK_DGRAM, 0);
  EXPECT_ERROR(uv_udp_open_ex(&sender, raw, 0x4000), UV_EINVAL);
  EXPECT_OK(uv_udp_open_ex(&sender, raw, 0));
  EXPECT(!option_of(&sender, SOL_SOCKET, SHARING_OPTION));
  EXPECT_OK(uv_udp_open_ex(&receiver, socket(AF_INET, SOCK_DGRAM, 0), UV_UDP_REUSEADDR));
  EXPECT(option_of(&receiver, SOL_SOCKET, SHARING_OPTION));
  close_all(loop);
}

TEST(ranges_are_checked_before_the_socket_and_the_peer_after_it) {
  union address peer;
  EXPECT_OK(uv_udp_init(loop, &sender));
  EXPECT_ERROR(uv_udp_set_multicast_ttl(&sender, -1), UV_EINVAL);
  EXPECT_ERROR(uv_udp_set_multicast_loop(&sender, 256), UV_EINVAL);
  EXPECT_ERROR(uv_udp_getpeername(&sender, &peer.any, &(int){sizeof peer}), UV_EBADF);
  EXPECT_OK(uv_udp_bind(&sender, loopback(0), 0));
  EXPECT_ERROR(uv_udp_getpeername(&sender, &peer.any, &(int){sizeof peer}), UV_ENOTCONN);
  close_all(loop);
}

TEST(a_send_that_has_left_does_not_keep_a_stopped_handle_active) {
  open_both(loop, NULL);
  EXPECT_OK(uv_udp_send(&s1, &sender, text_buffer("x"), 1, loopback(port), note_send));
  EXPECT(uv_is_active(HANDLE_OF(&sender)));
  EXPECT_OK(uv_udp_recv_stop(&sender));
  EXPECT(!uv_is_active(HANDLE_OF(&sender)));
  AWAIT_NOTES(loop, "s1:send:ok");
  close_all(loop);
}

TEST(a_long_batch_is_counted_as_it_was_sent) {
  enum {
    BATCH = 100
  };
  DIFFERS("udp-long-batch");
  open_both(loop, NULL);
  uv_buf_t buffer = *text_buffer("x");
  uv_buf_t *buffers[BATCH];
  unsigned counts[BATCH];
  struct sockaddr *addresses[BATCH];
  for (int i = 0; i < BATCH; i++) {
    buffers[i] = &buffer;
    counts[i] = 1;
    addresses[i] = (struct sockaddr *)loopback(port);
  }
  EXPECT_EQ(uv_udp_try_send2(&sender, BATCH, buffers, counts, addresses, 0), BATCH);
  close_all(loop);
}

TEST(a_bad_membership_does_not_bind_the_handle) {
  DIFFERS("udp-checks-first");
  uv_os_fd_t descriptor;
  EXPECT_OK(uv_udp_init(loop, &sender));
  EXPECT_ERROR(uv_udp_set_membership(&sender, "239.255.0.1", "x", UV_JOIN_GROUP), UV_EINVAL);
  EXPECT_ERROR(uv_fileno(HANDLE_OF(&sender), &descriptor), UV_EBADF);
  close_all(loop);
}

TEST(an_unbound_ipv6_socket_takes_an_ipv6_hop_limit) {
  DIFFERS("udp-hops-before-bind");
  SKIP_IF(!has_ipv6(), "no IPv6 on loopback");
  EXPECT_OK(uv_udp_init_ex(loop, &sender, AF_INET6));
  EXPECT_OK(uv_udp_set_ttl(&sender, 9));
  EXPECT_EQ(option_of(&sender, IPPROTO_IPV6, IPV6_UNICAST_HOPS), 9);
  close_all(loop);
}
