/* The other extensions on a simulated host. */
#include "simulated.h"

#include "stream_kinds.h"

static uv_tcp_t server, client, accepted;
static uv_connect_t connecting;
static uv_write_t writing;

static void accept_and_greet(uv_stream_t *listener, int status) {
  EXPECT_OK(status || uv_tcp_init(BOB, &accepted) || uv_accept(listener, STREAM_OF(&accepted)));
  EXPECT_OK(uv_read_start(STREAM_OF(&accepted), lend_buffer, note_read));
  EXPECT_EQ(uv_try_write(STREAM_OF(&accepted), text_buffer("hello"), 1), 5);
}

WORLD_TEST(a_connect_by_name_takes_early_reads_and_writes_and_a_source) {
  xuv_connect_options_t options = {.source = at("10.0.0.1", 999)};
  union address peer;
  EXPECT_OK(uv_tcp_init(ALICE, &client));
  EXPECT_OK(xuv_tcp_connect_with(&connecting, &client, "bob", "80", &options, note_connect));
  EXPECT_OK(uv_read_start(STREAM_OF(&client), lend_buffer, note_read));
  EXPECT_OK(uv_write(&writing, STREAM_OF(&client), text_buffer("early"), 1, NULL));
  listen_at(BOB, &server, "0.0.0.0", accept_and_greet);
  SET_LINKS(.latency = MS);
  run_out();
  EXPECT_NOTES("connect:ok read:hello read:early");
  EXPECT_OK(uv_tcp_getpeername(&accepted, &peer.any, &(int){sizeof peer}));
  EXPECT_EQ(port_of(&peer), 999);
}

static void note_pump(xuv_pump_t *pump, int status) {
  (void)pump;
  note_status(NULL, "pump", status);
}

WORLD_TEST(a_file_comes_back_through_a_pump_over_a_lossy_link) {
  static xuv_pump_t pump;
  static uv_shutdown_t ending;
  uv_fs_t request;
  uv_file file = bulk_file(1 << 20);
  connect_hosts(&client, &accepted);
  SET_LINKS(.latency = MS, .loss = 0.02, .splitting = 0.5);
  EXPECT_OK(xuv_pump(&pump, STREAM_OF(&accepted), STREAM_OF(&accepted), note_pump));
  EXPECT_OK(xuv_write_file(&writing, STREAM_OF(&client), file, 0, 1 << 20, note_write));
  EXPECT_OK(uv_shutdown(&ending, STREAM_OF(&client), NULL));
  EXPECT_EQ(run_out(), XUV_WORLD_STUCK); /* nobody reads yet */
  EXPECT_OK(uv_read_start(STREAM_OF(&client), lend_buffer, bulk_read));
  EXPECT_EQ(run_out(), XUV_WORLD_ENDED);
  EXPECT_NOTES("write:ok pump:ok bulk:1:EOF");
  EXPECT_OK(uv_fs_close(NULL, &request, file, NULL));
}

static void reset_a_pump_that_is_held_up(bool has_filters) {
  static struct stream_end unread[2], ends[2];
  static xuv_pump_t pump;
  static char bytes[1 << 20];
  uv_buf_t all = uv_buf_init(bytes, sizeof bytes);
  connect_hosts(&client, &accepted);
  make_memory(BOB, unread);
  ends[0].top = STREAM_OF(&accepted);
  ends[1].top = unread[0].top;
  if (has_filters)
    add_filters(ends, false);
  EXPECT_OK(xuv_pump(&pump, ends[0].top, ends[1].top, note_pump));
  EXPECT_OK(uv_write(&writing, STREAM_OF(&client), &all, 1, NULL));
  EXPECT_EQ(run_out(), XUV_WORLD_STUCK);
  EXPECT_OK(xuv_world_reset(world, alice, bob));
  run_out();
  EXPECT_NOTES("pump:ECONNRESET");
}

WORLD_TEST(a_pump_that_is_held_up_learns_of_a_reset) {
  reset_a_pump_that_is_held_up(false);
}

WORLD_TEST(a_pump_that_is_held_up_learns_of_a_reset_under_a_filter) {
  reset_a_pump_that_is_held_up(true);
}

static void note_scope(uv_handle_t *scope) {
  note_status(NULL, "scope", ((xuv_scope_t *)scope)->status);
}

static void note_lookup(uv_getaddrinfo_t *request, int status, struct addrinfo *addresses) {
  (void)request;
  note_status(NULL, "lookup", status);
  uv_freeaddrinfo(addresses);
}

static void open_scope(xuv_scope_t *scope) {
  EXPECT_OK(xuv_scope_init(ALICE, scope, note_scope) || uv_tcp_init(ALICE, &client));
  EXPECT_OK(xuv_scope_add_handle(scope, HANDLE_OF(&client), note_close));
  EXPECT_OK(uv_tcp_connect(&connecting, &client, at("192.0.2.1", 80), note_connect));
}

WORLD_TEST(a_scope_ends_at_its_deadline_or_in_a_crash) {
  static xuv_scope_t scope;
  static uv_getaddrinfo_t lookup;
  open_scope(&scope);
  EXPECT_OK(xuv_scope_set_timeout(&scope, 9000));
  EXPECT_EQ(run_out(), XUV_WORLD_ENDED);
  EXPECT_NOTES("connect:ECANCELED close scope:ETIMEDOUT");
  EXPECT_EQ(xuv_world_now(world) / MS, 9000);
  open_scope(&scope);
  EXPECT_OK(uv_getaddrinfo(ALICE, &lookup, note_lookup, "bob", NULL, NULL));
  EXPECT_OK(xuv_scope_add_req(&scope, (uv_req_t *)&lookup));
  EXPECT_OK(xuv_host_crash(alice));
  EXPECT_NOTES("lookup:EAI_CANCELED connect:ECANCELED close scope:ECANCELED");
}

static void fail_move(xuv_move_t *move, int status) {
  FAIL("%p has moved, with %d", (void *)move, status);
}

WORLD_TEST(a_timer_that_counts_sleep_keeps_to_virtual_time_and_no_handle_moves) {
  static uv_timer_t timer;
  xuv_move_t move;
  connect_hosts(&client, &accepted);
  EXPECT_ERROR(xuv_move(&move, HANDLE_OF(&client), BOB, fail_move), UV_ENOTSUP);
  uint64_t start = xuv_world_now(world);
  EXPECT_OK(uv_timer_init(ALICE, &timer) || xuv_timer_count_sleep(&timer, 1));
  uv_update_time(ALICE);
  EXPECT_OK(uv_timer_start(&timer, note_timer, 60000, 0));
  EXPECT_EQ(run_out(), XUV_WORLD_ENDED);
  EXPECT_NOTES("timer");
  EXPECT_EQ(xuv_world_now(world) - start, 60 * SECOND);
}

static uint64_t digest_of_a_greeting(bool is_observed) {
  xuv_stats_t stats;
  open_world(3);
  if (is_observed) {
    EXPECT_OK(xuv_trace_start("trace"));
    EXPECT_OK(xuv_observe(BOB, &(xuv_observe_options_t){.flags = XUV_OBSERVE_CHECKED}));
  }
  listen_at(BOB, &server, "0.0.0.0", accept_and_greet);
  EXPECT_OK(uv_tcp_init(ALICE, &client));
  EXPECT_OK(xuv_tcp_connect_name(&connecting, &client, "bob", "80", NULL));
  run_out();
  EXPECT(!is_observed || (xuv_stats(BOB, &stats) == 0 && stats.callbacks == 1));
  EXPECT_OK(xuv_host_crash(bob));
  uint64_t digest = xuv_world_digest(world);
  EXPECT_OK(xuv_world_destroy(world));
  return digest;
}

TEST_BARE(an_observer_and_its_trace_do_not_change_a_run) {
  EXPECT(digest_of_a_greeting(false) == digest_of_a_greeting(true));
  EXPECT_OK(xuv_trace_stop());
}
