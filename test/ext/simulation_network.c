/* The simulated network: its speeds, its buffers and its faults. */
#include "simulated.h"

static uv_tcp_t server, client = {.data = "alice"}, accepted = {.data = "bob"};
static uv_udp_t sender, receiver;
static uv_connect_t connecting;
static uv_write_t writing;

static void open_connection(void) {
  connect_hosts(&client, &accepted);
  EXPECT_OK(uv_read_start(STREAM_OF(&client), lend_buffer, note_read));
}

static void say(uv_tcp_t *tcp, const char *text) {
  EXPECT_EQ(uv_try_write(STREAM_OF(tcp), text_buffer(text), 1), strlen(text));
}

static void call(const char *ip) {
  EXPECT_OK(uv_tcp_init(ALICE, &client));
  EXPECT_OK(uv_tcp_connect(&connecting, &client, at(ip, 80), note_connect));
}

/* Runs the world out, and gives how long that took in whole `units`. */
static uint64_t time_to_run_out(uint64_t unit) {
  uint64_t start = xuv_world_now(world);
  run_out();
  return (xuv_world_now(world) - start) / unit;
}

/* TCP */

WORLD_TEST(a_connect_takes_a_round_trip_and_bytes_one_way) {
  EXPECT_OK(xuv_world_set_link(world, alice, bob, &(xuv_link_t){.latency = 30 * MS}));
  EXPECT_OK(xuv_world_set_link(world, bob, alice, &(xuv_link_t){.latency = 12 * MS}));
  open_connection();
  EXPECT_EQ(xuv_world_now(world) / MS, 42);
  say(&accepted, "hi");
  EXPECT_EQ(time_to_run_out(MS), 12);
  EXPECT_NOTES("alice:read:hi");
}

WORLD_TEST(bandwidth_paces_a_transfer_and_loss_only_delays_it) {
  uv_buf_t megabyte = uv_buf_init(bulk_buffer()->base, 1000000);
  SET_LINKS(.latency = MS, .bandwidth = 100000);
  connect_hosts(&client, &accepted);
  EXPECT_OK(uv_read_start(STREAM_OF(&accepted), lend_buffer, bulk_read));
  EXPECT_OK(uv_write(&writing, STREAM_OF(&client), &megabyte, 1, note_write));
  EXPECT_EQ(time_to_run_out(100 * MS), 100);
  SET_LINKS(.jitter = MS, .loss = 0.1, .duplication = 0.5, .reordering = 0.5, .splitting = 0.5);
  megabyte.base += megabyte.len;
  EXPECT_OK(uv_write(&writing, STREAM_OF(&client), &megabyte, 1, note_write));
  EXPECT_GE(time_to_run_out(SECOND), 10);
  EXPECT_EQ(bulk_received(), 2000000);
  EXPECT_NOTES("write:ok write:ok");
}

WORLD_TEST(buffers_are_finite_so_writes_are_short) {
  connect_hosts(&client, &accepted);
  EXPECT_OK(uv_send_buffer_size(HANDLE_OF(&client), &(int){5000}));
  EXPECT_OK(uv_recv_buffer_size(HANDLE_OF(&accepted), &(int){5000}));
  EXPECT_EQ(uv_try_write(STREAM_OF(&client), bulk_buffer(), 1), 5000);
  EXPECT_ERROR(uv_try_write(STREAM_OF(&client), bulk_buffer(), 1), UV_EAGAIN);
  uv_buf_t rest = uv_buf_init(bulk_buffer()->base + 5000, 20000);
  EXPECT_OK(uv_write(&writing, STREAM_OF(&client), &rest, 1, note_write));
  EXPECT_EQ(run_out(), XUV_WORLD_STUCK);
  EXPECT_GE(client.write_queue_size, 15000);
  EXPECT_OK(uv_read_start(STREAM_OF(&accepted), lend_buffer, bulk_read));
  run_out();
  EXPECT_NOTES("write:ok");
  EXPECT_EQ(bulk_received(), 25000);
}

WORLD_TEST(a_split_write_is_read_in_two_parts) {
  SET_LINKS(.splitting = 1);
  open_connection();
  say(&accepted, "ab");
  run_out();
  EXPECT_NOTES("alice:read:a alice:read:b");
}

WORLD_TEST(a_partition_holds_bytes_until_it_heals) {
  open_connection();
  say(&accepted, "late");
  EXPECT_OK(xuv_world_partition(world, alice, NULL));
  EXPECT_EQ(xuv_world_run(world, 10 * SECOND), XUV_WORLD_TIME_UP);
  EXPECT_NOTES("");
  EXPECT_OK(xuv_world_heal(world, NULL, NULL));
  EXPECT_EQ(time_to_run_out(SECOND), 2); /* tries come at 0.2, 0.6, 1.4, 3, 6.2 and 12.6 s */
  EXPECT_NOTES("alice:read:late");
}

WORLD_TEST(a_partition_that_lasts_times_out_only_the_end_that_sends) {
  open_connection();
  EXPECT_OK(uv_read_start(STREAM_OF(&accepted), lend_buffer, note_read));
  EXPECT_OK(xuv_world_partition(world, alice, bob));
  say(&client, "lost");
  EXPECT_EQ(time_to_run_out(60 * SECOND), 15);
  EXPECT_NOTES("alice:read:ETIMEDOUT");
  EXPECT_OK(xuv_world_heal(world, alice, bob));
  say(&accepted, "anyone?");
  run_out();
  EXPECT_NOTES("bob:read:ECONNRESET");
}

WORLD_TEST(a_connect_is_refused_by_a_host_and_times_out_on_nobody) {
  call("10.0.0.2");
  EXPECT_EQ(time_to_run_out(SECOND), 0);
  EXPECT_OK(uv_tcp_connect(&connecting, &client, at("192.0.2.1", 80), note_connect));
  EXPECT_EQ(time_to_run_out(SECOND), 127);
  EXPECT_NOTES("connect:ECONNREFUSED connect:ETIMEDOUT");
}

WORLD_TEST(a_reset_breaks_both_ends_but_no_other_connection) {
  static uv_tcp_t local[2];
  tcp_pair(ALICE, &local[0], &local[1]);
  open_connection();
  EXPECT_OK(xuv_world_reset(world, bob, NULL));
  EXPECT_ERROR(uv_try_write(STREAM_OF(&accepted), text_buffer("x"), 1), UV_ECONNRESET);
  EXPECT_ERROR(uv_try_write(STREAM_OF(&accepted), text_buffer("x"), 1), UV_EPIPE);
  say(&local[0], "fine");
  EXPECT_OK(uv_read_start(STREAM_OF(&local[1]), lend_buffer, note_read));
  run_out();
  EXPECT(strstr(notes(), "alice:read:ECONNRESET") && strstr(notes(), "read:fine"));
}

WORLD_TEST(a_crash_is_silent_until_the_peer_sends_to_the_restarted_host) {
  open_connection();
  say(&accepted, "never");
  EXPECT_OK(xuv_host_crash(bob));
  EXPECT_EQ(run_out(), XUV_WORLD_STUCK);
  say(&client, "hello?");
  xuv_world_run(world, 5 * SECOND);
  EXPECT_NOTES("");
  EXPECT_OK(xuv_host_restart(bob));
  EXPECT_EQ(run_out(), XUV_WORLD_ENDED);
  EXPECT_NOTES("alice:read:ECONNRESET");
}

WORLD_TEST(keepalive_finds_a_dead_peer_and_lets_a_sound_world_rest) {
  open_connection();
  EXPECT_OK(uv_tcp_keepalive_ex(&client, 1, 30, 5, 4));
  EXPECT_EQ(time_to_run_out(SECOND), 0);
  EXPECT_OK(xuv_host_crash(bob));
  EXPECT_EQ(time_to_run_out(SECOND), 49);
  EXPECT_NOTES("alice:read:ETIMEDOUT");
}

WORLD_TEST(closing_with_unread_bytes_resets_and_otherwise_delivers_the_rest) {
  open_connection();
  say(&client, "unread");
  run_out();
  CLOSE(&accepted, NULL);
  run_out();
  EXPECT_NOTES("alice:read:ECONNRESET");
  CLOSE(&client, NULL);
  run_out();
  open_connection();
  say(&accepted, "bye");
  EXPECT_OK(xuv_loop_drain(BOB, NULL) || uv_loop_close(BOB));
  run_out();
  EXPECT_NOTES("alice:read:bye alice:read:EOF");
}

WORLD_TEST(a_full_backlog_makes_callers_try_again) {
  static uv_tcp_t clients[4], servant;
  static uv_connect_t requests[4];
  listen_at(BOB, &server, "10.0.0.2", NULL);
  EXPECT_OK(uv_listen(STREAM_OF(&server), 1, NULL));
  for (size_t i = 0; i < COUNT_OF(clients); i++) {
    EXPECT_OK(uv_tcp_init(ALICE, &clients[i]));
    EXPECT_OK(uv_tcp_connect(&requests[i], &clients[i], at("10.0.0.2", 80), note_connect));
    xuv_world_run(world, SECOND);
  }
  EXPECT_NOTES("connect:ok connect:ok connect:ok");
  EXPECT_OK(uv_tcp_init(BOB, &servant) || uv_accept(STREAM_OF(&server), STREAM_OF(&servant)));
  run_out();
  EXPECT_NOTES("connect:ok");
}

static void note_peer(uv_stream_t *listener, int status) {
  static uv_tcp_t servants[2];
  static int count;
  union address peer;
  char text[64];
  uv_tcp_t *servant = &servants[count++];
  EXPECT_OK(status || uv_tcp_init(BOB, servant) || uv_accept(listener, STREAM_OF(servant)));
  EXPECT_OK(uv_tcp_getpeername(servant, &peer.any, &(int){sizeof peer}));
  EXPECT_OK(uv_ip_name(&peer.any, text, sizeof text));
  note("%s", text);
}

WORLD_TEST(an_ipv6_wildcard_takes_both_families_and_a_name_finds_it) {
  static uv_tcp_t named;
  listen_at(BOB, &server, "::", note_peer);
  call("10.0.0.2");
  run_out();
  EXPECT_OK(uv_tcp_init(ALICE, &named));
  EXPECT_OK(xuv_tcp_connect_name(&connecting, &named, "bob", "80", note_connect));
  run_out();
  EXPECT_NOTES("::ffff:10.0.0.1 connect:ok fd00::1 connect:ok");
}

WORLD_TEST(a_host_has_only_its_own_addresses_and_loopback) {
  listen_at(BOB, &server, "127.0.0.1", note_connection);
  call("10.0.0.2");
  run_out();
  EXPECT_NOTES("connect:ECONNREFUSED");
  EXPECT_OK(uv_udp_init(ALICE, &sender));
  EXPECT_ERROR(uv_udp_bind(&sender, at("10.0.0.2", 0), 0), UV_EADDRNOTAVAIL);
}

static void note_timeout(uv_stream_t *stream) {
  note("timeout:%u", (unsigned)(uv_now(stream->loop) / 1000));
  CLOSE(stream, NULL);
}

WORLD_TEST(a_write_timeout_fires_in_a_partition) {
  connect_hosts(&client, &accepted);
  EXPECT_OK(xuv_world_partition(world, alice, bob));
  EXPECT_OK(xuv_stream_set_write_timeout(STREAM_OF(&client), 7000, note_timeout));
  EXPECT_OK(uv_write(&writing, STREAM_OF(&client), bulk_buffer(), 1, note_write));
  EXPECT_EQ(run_out(), XUV_WORLD_ENDED);
  EXPECT_NOTES("timeout:7 write:ECANCELED");
}

/* UDP */

enum {
  DATAGRAMS = 1000
};

static int received, out_of_order, latest;

static void count_datagram(uv_udp_t *udp, ssize_t size, const uv_buf_t *buffer,
                           const struct sockaddr *from, unsigned flags) {
  int number;
  (void)udp, (void)size, (void)flags;
  if (!from)
    return;
  memcpy(&number, buffer->base, sizeof number);
  received++;
  out_of_order += number < latest;
  latest = number;
}

static void open_udp(uv_udp_recv_cb cb) {
  EXPECT_OK(uv_udp_init(ALICE, &sender) || uv_udp_init(BOB, &receiver));
  EXPECT_OK(uv_udp_bind(&receiver, at("0.0.0.0", 53), 0));
  if (cb)
    EXPECT_OK(uv_udp_recv_start(&receiver, lend_buffer, cb));
}

static void send_numbers(void) {
  received = out_of_order = latest = 0;
  for (int number = 0; number < DATAGRAMS; number++) {
    uv_buf_t buffer = uv_buf_init((char *)&number, sizeof number);
    EXPECT_EQ(uv_udp_try_send(&sender, &buffer, 1, at("10.0.0.2", 53)), sizeof number);
  }
  run_out();
}

WORLD_TEST(datagrams_are_lost_duplicated_and_reordered_only_as_the_link_says) {
  open_udp(count_datagram);
  send_numbers();
  EXPECT(received == DATAGRAMS && out_of_order == 0);
  SET_LINKS(.loss = 0.3);
  send_numbers();
  EXPECT(received > 640 && received < 760 && out_of_order == 0);
  SET_LINKS(.duplication = 0.3);
  send_numbers();
  EXPECT(received > 1240 && received < 1360 && out_of_order == 0);
  SET_LINKS(.reordering = 0.3);
  send_numbers();
  EXPECT(received == DATAGRAMS && out_of_order > 100);
  EXPECT_OK(xuv_world_partition(world, alice, bob));
  send_numbers();
  EXPECT_EQ(received, 0);
}

WORLD_TEST(a_slow_link_holds_up_sends_and_a_full_receiver_drops) {
  static uv_udp_send_t sends[20];
  uv_buf_t kilobyte = uv_buf_init(bulk_buffer()->base, 1000);
  SET_LINKS(.bandwidth = 1000);
  open_udp(NULL);
  EXPECT_OK(uv_udp_connect(&sender, at("10.0.0.2", 53)));
  EXPECT_OK(uv_send_buffer_size(HANDLE_OF(&sender), &(int){2000}));
  EXPECT_OK(uv_recv_buffer_size(HANDLE_OF(&receiver), &(int){5000}));
  for (size_t i = 0; i < COUNT_OF(sends); i++)
    EXPECT_OK(uv_udp_send(&sends[i], &sender, &kilobyte, 1, NULL, NULL));
  xuv_world_run(world, 500 * MS);
  EXPECT_EQ(sender.send_queue_count, 17);
  run_out();
  EXPECT(sender.send_queue_count == 0 && xuv_world_now(world) / SECOND == 20);
  EXPECT_OK(uv_udp_recv_start(&receiver, lend_buffer, count_datagram));
  run_out();
  EXPECT_EQ(received, 5);
}

WORLD_TEST(a_closed_port_refuses_a_connected_sender) {
  open_udp(NULL);
  EXPECT_OK(uv_udp_connect(&sender, at("10.0.0.2", 54)));
  EXPECT_OK(uv_udp_recv_start(&sender, lend_buffer, note_receive));
  EXPECT_EQ(uv_udp_try_send(&sender, text_buffer("x"), 1, NULL), 1);
  run_out();
  EXPECT_NOTES("receive:ECONNREFUSED");
}

WORLD_TEST(multicast_reaches_members_and_broadcast_needs_permission) {
  open_udp(note_receive);
  EXPECT_EQ(uv_udp_try_send(&sender, text_buffer("a"), 1, at("239.1.1.1", 53)), 1);
  run_out();
  EXPECT_OK(uv_udp_set_membership(&receiver, "239.1.1.1", NULL, UV_JOIN_GROUP));
  EXPECT_EQ(uv_udp_try_send(&sender, text_buffer("b"), 1, at("239.1.1.1", 53)), 1);
  EXPECT_ERROR(uv_udp_try_send(&sender, text_buffer("c"), 1, at("255.255.255.255", 53)), UV_EACCES);
  EXPECT_OK(uv_udp_set_broadcast(&sender, 1));
  EXPECT_EQ(uv_udp_try_send(&sender, text_buffer("d"), 1, at("255.255.255.255", 53)), 1);
  run_out();
  EXPECT_NOTES("receive:b receive:d");
}
