/* Datagrams with their local address, TOS and time stamp, and runs of them. */
#include "simulated.h"

enum {
  SEGMENT = 100,
  MOST_DATAGRAMS = 160
};

static uv_udp_t receiver, sender;
static union address destination;
static char bytes[MOST_DATAGRAMS * SEGMENT];

static struct {
  char bytes[sizeof bytes];
  size_t size;
  size_t sizes[MOST_DATAGRAMS];
  unsigned count;
  unsigned callbacks;
  xuv_udp_info_t info;
  union address peer;
} got;

static void on_run(uv_udp_t *udp, ssize_t size, const uv_buf_t *buffer, const struct sockaddr *peer,
                   const xuv_udp_info_t *info, unsigned flags) {
  (void)udp;
  if (size < 0 || flags)
    note("%s:%u", status_name(size), flags);
  if (!info)
    return;
  EXPECT_LE(got.size + (size_t)size, sizeof got.bytes);
  memcpy(got.bytes + got.size, buffer->base, (size_t)size);
  memcpy(&got.peer, peer, peer->sa_family == AF_INET ? sizeof got.peer.ip4 : sizeof got.peer.ip6);
  got.size += (size_t)size;
  got.info = *info;
  got.callbacks++;
  size_t left = (size_t)size;
  for (; left > info->segment_size; left -= info->segment_size)
    got.sizes[got.count++] = info->segment_size;
  got.sizes[got.count++] = left;
}

static union address address_of(const char *text, int port) {
  union address address;
  EXPECT(uv_ip4_addr(text, port, &address.ip4) == 0 || uv_ip6_addr(text, port, &address.ip6) == 0);
  return address;
}

static void expect_address(const struct sockaddr *address, const char *expected) {
  char text[64];
  EXPECT_OK(uv_ip_name(address, text, sizeof text));
  EXPECT_STR(text, expected);
}

static void fill_bytes(void) {
  for (size_t i = 0; i < sizeof bytes; i++)
    bytes[i] = (char)(i % 251);
}

/* The receiver is bound to `bound`, and `destination` is its port at `reached`. */
static void open_pair(const char *bound, const char *reached, unsigned flags) {
  union address address = address_of(bound, 0);
  fill_bytes();
  EXPECT_OK(uv_udp_init(test_loop(), &receiver));
  EXPECT_OK(uv_udp_init(test_loop(), &sender));
  EXPECT_OK(uv_udp_bind(&receiver, &address.any, 0));
  EXPECT_OK(xuv_udp_recv_start(&receiver, lend_buffer, on_run, flags));
  destination = address_of(reached, udp_port(&receiver));
}

static int try_send(size_t size, const struct sockaddr *to, const xuv_udp_info_t *info) {
  uv_buf_t buffer = uv_buf_init(bytes, (unsigned)size);
  return xuv_udp_try_send(&sender, &buffer, 1, to, info);
}

static void await_count(unsigned count) {
  RUN_UNTIL(test_loop(), got.count >= count);
  EXPECT_EQ(got.count, count);
}

static void expect_run(size_t size) {
  await_count((unsigned)((size + SEGMENT - 1) / SEGMENT));
  EXPECT_EQ(got.size, size);
  EXPECT_MEM(got.bytes, bytes, size);
  for (unsigned i = 0; i + 1 < got.count; i++)
    EXPECT_EQ(got.sizes[i], SEGMENT);
}

/* The kernel, whichever poller is emulated on it. */
#ifdef __linux__
#  define is_linux() true
#else
#  define is_linux() false
#endif

static bool lacks_control_messages(void) {
  return SKIP_PART_IF(under_wine() || under_qemu(), "the emulator drops some control messages");
}

static void check_header(const char *bound, const char *reached, const char *seen, bool connects) {
  unsigned tos = on_windows() ? XUV_ECN_ECT1 : 0x28 | XUV_ECN_ECT1;
  open_pair(bound, reached, 0);
  if (connects)
    EXPECT_OK(uv_udp_connect(&sender, &destination.any));
  const struct sockaddr *to = connects ? NULL : &destination.any;
  EXPECT_EQ(try_send(5, to, &(xuv_udp_info_t){.tos = tos}), 5);
  await_count(1);
  EXPECT_EQ(got.info.segment_size, 5);
  EXPECT_EQ(got.info.timestamp, 0);
  if (!under_qemu()) {
    expect_address(&got.info.local.any, seen);
    EXPECT_GT(got.info.interface_index, 0);
  }
  if (!lacks_control_messages())
    EXPECT_EQ(got.info.tos, tos);
  EXPECT_EQ(try_send(0, to, &(xuv_udp_info_t){.segment_size = SEGMENT}), 0);
  await_count(2);
  EXPECT_EQ(got.info.tos, 0);
  EXPECT_EQ(got.info.segment_size, 0);
  close_all(test_loop());
}

TEST(an_ipv4_datagram_tells_its_header) {
  check_header("0.0.0.0", "127.0.0.1", "127.0.0.1", false);
}

TEST(an_ipv6_datagram_tells_its_header) {
  SKIP_IF(!has_ipv6(), "no IPv6 on loopback");
  check_header("::", "::1", "::1", true);
}

TEST(a_mapped_datagram_tells_its_header) {
  SKIP_IF(!has_ipv6(), "no IPv6 on loopback");
  check_header("::", "::ffff:127.0.0.1", "::ffff:127.0.0.1", true);
}

/* Linux has all of 127/8 on loopback. */
static void check_reply(const char *bound) {
  const char *reached = is_linux() ? "127.0.0.7" : "127.0.0.1";
  uv_buf_t buffer = uv_buf_init(bytes, 1);
  open_pair(bound, reached, 0);
  EXPECT_OK(xuv_udp_recv_start(&sender, lend_buffer, on_run, 0));
  EXPECT_EQ(try_send(1, &destination.any, &(xuv_udp_info_t){0}), 1);
  await_count(1);
  EXPECT_EQ(xuv_udp_try_send(&receiver, &buffer, 1, &got.peer.any, &got.info), 1);
  await_count(2);
  if (!lacks_control_messages())
    expect_address(&got.peer.any, reached);
  close_all(test_loop());
}

TEST(a_reply_leaves_from_the_address_that_was_reached) {
  check_reply("0.0.0.0");
}

TEST(so_does_the_reply_of_a_dual_stack_socket) {
  SKIP_IF(!has_ipv6(), "no IPv6 on loopback");
  check_reply("::");
}

TEST(a_time_stamp_is_that_of_arrival_not_of_reading) {
  if (lacks_control_messages())
    return;
  open_pair("127.0.0.1", "127.0.0.1", XUV_UDP_TIMESTAMP);
  /* Linux begins to stamp a moment after it is asked, and until then stamps on reading. */
  for (uint64_t read_from = 0; got.info.timestamp >= read_from; got.count = 0) {
    uint64_t before = uv_hrtime();
    EXPECT_EQ(try_send(0, &destination.any, &(xuv_udp_info_t){0}), 0);
    uv_sleep(5);
    read_from = uv_hrtime() - 2000000;
    await_count(1);
    EXPECT_GT(got.info.timestamp + 1000000, before);
  }
  close_all(loop);
}

static void check_run(unsigned flags) {
  static uv_udp_send_t send;
  size_t size = 150 * SEGMENT + 7; /* more than one system call can divide */
  uv_buf_t parts[] = {uv_buf_init(bytes, 1),
                      uv_buf_init(NULL, 0),
                      uv_buf_init(bytes + 1, 6399),
                      uv_buf_init(bytes + 6400, 50),
                      uv_buf_init(bytes + 6450, (unsigned)size - 6450),
                      uv_buf_init(NULL, 0)};
  open_pair("127.0.0.1", "127.0.0.1", flags);
  EXPECT_OK(xuv_udp_send(&send, &sender, parts, COUNT_OF(parts), &destination.any,
                         &(xuv_udp_info_t){.segment_size = SEGMENT}, note_send));
  expect_run(size);
  AWAIT_NOTES(test_loop(), "send:ok");
  close_all(test_loop());
}

TEST(a_run_arrives_as_its_datagrams) {
  check_run(0);
  EXPECT_EQ(got.callbacks, got.count);
}

TEST(a_run_arrives_whole_where_it_can) {
  check_run(XUV_UDP_COALESCE);
  if (is_linux() && !lacks_control_messages())
    EXPECT_EQ(got.callbacks, 3);
}

#ifdef SO_NO_CHECK
TEST(a_run_that_the_kernel_refuses_to_divide_gives_the_same) {
  uv_os_fd_t fd;
  open_pair("127.0.0.1", "127.0.0.1", XUV_UDP_COALESCE);
  EXPECT_OK(uv_udp_connect(&sender, &destination.any));
  EXPECT_OK(uv_fileno(HANDLE_OF(&sender), &fd));
  EXPECT_OK(setsockopt(fd, SOL_SOCKET, SO_NO_CHECK, &(int){1}, sizeof(int)));
  EXPECT_EQ(try_send(1050, NULL, &(xuv_udp_info_t){.segment_size = SEGMENT}), 1050);
  expect_run(1050);
  EXPECT_EQ(got.callbacks, 11);
  close_all(loop);
}
#endif

TEST(runs_and_plain_sends_keep_their_order) {
  static uv_udp_send_t sends[6];
  size_t at = 0;
  open_pair("127.0.0.1", "127.0.0.1", XUV_UDP_COALESCE);
  for (size_t i = 0; i < COUNT_OF(sends); i++) {
    uv_buf_t part = uv_buf_init(bytes + at, i % 3 ? SEGMENT : 4 * SEGMENT);
    xuv_udp_info_t info = {.segment_size = SEGMENT};
    EXPECT_OK(i % 3 ? uv_udp_send(&sends[i], &sender, &part, 1, &destination.any, NULL)
                    : xuv_udp_send(&sends[i], &sender, &part, 1, &destination.any, &info, NULL));
    at += part.len;
  }
  EXPECT_ERROR(try_send(1, &destination.any, &(xuv_udp_info_t){0}), UV_EAGAIN);
  expect_run(at);
  close_all(loop);
}

/* A Unix socket makes its sender wait, where UDP would drop. */
TEST(a_run_goes_on_from_where_it_had_to_wait) {
  static uv_udp_send_t send;
  uv_os_sock_t ends[2];
  SKIP_IF(!is_linux(), "only Linux is known to make the sender of datagrams wait");
  fill_bytes();
  EXPECT_OK(uv_socketpair(SOCK_DGRAM, 0, ends, 0, 0));
  EXPECT_OK(uv_udp_init(loop, &sender) || uv_udp_init(loop, &receiver));
  EXPECT_OK(uv_udp_open(&sender, ends[0]) || uv_udp_open(&receiver, ends[1]));
  EXPECT_OK(uv_send_buffer_size(HANDLE_OF(&sender), &(int){4096}));
  xuv_udp_info_t info = {.segment_size = SEGMENT};
  int sent = try_send(sizeof bytes, NULL, &info);
  EXPECT(sent > 0 && (size_t)sent < sizeof bytes / 2 && sent % SEGMENT == 0);
  uv_buf_t rest = uv_buf_init(bytes + sent, (unsigned)(sizeof bytes - (size_t)sent));
  EXPECT_OK(xuv_udp_send(&send, &sender, &rest, 1, NULL, &info, note_send));
  settle(loop);
  EXPECT_NOTES("");
  EXPECT_OK(xuv_udp_recv_start(&receiver, lend_buffer, on_run, XUV_UDP_COALESCE));
  expect_run(sizeof bytes);
  AWAIT_NOTES(loop, "send:ok");
  close_all(loop);
}

WORLD_TEST(a_simulated_run_tells_its_header) {
  xuv_udp_info_t info = {.tos = XUV_ECN_CE, .segment_size = SEGMENT};
  SET_LINKS(.latency = 30 * MS);
  EXPECT_OK(uv_udp_init(ALICE, &sender) || uv_udp_init(BOB, &receiver));
  EXPECT_OK(uv_udp_bind(&receiver, at("0.0.0.0", 443), 0));
  EXPECT_OK(xuv_udp_recv_start(&receiver, lend_buffer, on_run, XUV_UDP_TIMESTAMP));
  info.local.v4 = address_of("10.0.0.2", 0).ip4;
  EXPECT_ERROR(try_send(250, at("10.0.0.2", 443), &info), UV_EADDRNOTAVAIL);
  info.local.v4 = address_of("10.0.0.1", 0).ip4;
  EXPECT_EQ(try_send(250, at("10.0.0.2", 443), &info), 250);
  run_out();
  EXPECT(got.count == 3 && got.size == 250);
  expect_address(&got.info.local.any, "10.0.0.2");
  EXPECT_EQ(got.info.tos, XUV_ECN_CE);
  EXPECT_EQ(got.info.timestamp, xuv_world_now(world));
}

TEST(closing_cancels_a_run_that_waits) {
  static uv_udp_send_t sends[2];
  open_pair("127.0.0.1", "127.0.0.1", 0);
  for (size_t i = 0; i < COUNT_OF(sends); i++)
    EXPECT_OK(xuv_udp_send(&sends[i], &sender, text_buffer("ab"), 1, &destination.any,
                           &(xuv_udp_info_t){.segment_size = 1}, note_send));
  close_all(loop);
  EXPECT_NOTES("send:ok send:ECANCELED");
}

TEST(bad_sends_are_refused) {
  static uv_buf_t many[XUV_UDP_MAX_BUFS + 1];
  static char large[70000];
  xuv_udp_info_t info = {0};
  open_pair("127.0.0.1", "127.0.0.1", 0);
  const struct sockaddr *to = &destination.any;
  EXPECT_ERROR(try_send(1, to, NULL), UV_EINVAL);
  EXPECT_ERROR(try_send(1, NULL, &info), UV_EDESTADDRREQ);
  EXPECT_ERROR(try_send(1, to, &(xuv_udp_info_t){.tos = 256}), UV_EINVAL);
  EXPECT_ERROR(try_send(1, to, &(xuv_udp_info_t){.local.v6 = address_of("::1", 0).ip6}), UV_EINVAL);
  EXPECT_ERROR(xuv_udp_try_send(&sender, many, COUNT_OF(many), to, &info), UV_EINVAL);
  EXPECT_ERROR(xuv_udp_try_send(&sender, many, 0, to, &info), UV_EINVAL);
  many[0] = uv_buf_init(large, sizeof large);
  info.segment_size = sizeof large - 1;
  EXPECT_ERROR(xuv_udp_try_send(&sender, many, 1, to, &info), UV_EMSGSIZE);
  settle(loop);
  EXPECT_EQ(got.count, 0);
  close_all(loop);
}

static void lend_little(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  lend_buffer(handle, suggested, buffer);
  buffer->len = 4;
}

TEST(a_coalescing_handle_loses_nothing_to_a_small_buffer_or_a_plain_reader) {
  open_pair("127.0.0.1", "127.0.0.1", XUV_UDP_COALESCE);
  EXPECT_ERROR(xuv_udp_recv_start(&receiver, lend_buffer, on_run, XUV_UDP_COALESCE), UV_EALREADY);
  EXPECT_EQ(try_send(250, &destination.any, &(xuv_udp_info_t){.segment_size = SEGMENT}), 250);
  EXPECT_OK(uv_udp_recv_stop(&receiver));
  EXPECT_ERROR(uv_udp_recv_start(&receiver, lend_buffer, note_receive), UV_EINVAL);
  EXPECT_ERROR(xuv_udp_recv_start(&receiver, lend_buffer, on_run, 0), UV_EINVAL);
  EXPECT_OK(xuv_udp_recv_start(&receiver, lend_little, on_run, XUV_UDP_COALESCE));
  AWAIT_NOTES(loop, "ENOBUFS:0");
  EXPECT_OK(uv_udp_recv_stop(&receiver));
  EXPECT_OK(xuv_udp_recv_start(&receiver, lend_buffer, on_run, XUV_UDP_COALESCE));
  expect_run(250);
  close_all(loop);
}

TEST(a_handle_that_does_not_coalesce_may_truncate_and_go_back_to_plain_reading) {
  open_pair("127.0.0.1", "127.0.0.1", 0);
  EXPECT_OK(uv_udp_recv_stop(&receiver));
  EXPECT_ERROR(xuv_udp_recv_start(&receiver, lend_little, on_run, 64), UV_EINVAL);
  EXPECT_OK(xuv_udp_recv_start(&receiver, lend_little, on_run, 0));
  EXPECT_EQ(try_send(9, &destination.any, &(xuv_udp_info_t){0}), 9);
  AWAIT_NOTES(loop, "4:2");
  EXPECT_OK(uv_udp_recv_stop(&receiver));
  EXPECT_OK(uv_udp_recv_start(&receiver, lend_buffer, note_receive));
  EXPECT_EQ(uv_udp_try_send(&sender, text_buffer("plain"), 1, &destination.any), 5);
  AWAIT_NOTES(loop, "receive:plain");
  close_all(loop);
}
