/* Connecting with a source, a family and a resolver of the caller's, which asks no name server. */
#include "stream_kinds.h"

static uv_tcp_t server, client, accepted;
static uv_connect_t request;
static uv_write_t early;
static xuv_lookup_t *lookups[2]; /* IPv6, IPv4 */
static int port;

static void accept_client(uv_stream_t *listener, int status) {
  EXPECT_OK(status);
  EXPECT_OK(uv_tcp_init(listener->loop, &accepted));
  EXPECT_OK(uv_accept(listener, STREAM_OF(&accepted)));
}

/* It gives the same list for both families, and that does not outlive the call. */
static void answer(xuv_lookup_t *lookup) {
  union address address = {.ip4 = *(const struct sockaddr_in *)loopback(port)};
  struct addrinfo good = {.ai_addr = &address.any};
  struct addrinfo empty = {.ai_next = &good};
  xuv_lookup_answer(lookup, 0, &empty);
  memset(&address, 0, sizeof address);
}

static void resolve_later(xuv_lookup_t *lookup, const char *host, const char *service, int family,
                          void *data) {
  EXPECT(data == &port);
  note("%s:%s:v%d", host, service, family == AF_INET ? 4 : 6);
  lookups[family == AF_INET] = lookup;
}

static void resolve_now(xuv_lookup_t *lookup, const char *host, const char *service, int family,
                        void *data) {
  (void)host, (void)service, (void)family, (void)data;
  answer(lookup);
}

static void close_and_resolve(xuv_lookup_t *lookup, const char *host, const char *service,
                              int family, void *data) {
  if (!uv_is_closing(HANDLE_OF(&client)))
    CLOSE(&client, note_close);
  resolve_now(lookup, host, service, family, data);
}

static int connect_with(uv_loop_t *loop, xuv_connect_options_t options) {
  if (!client.loop) {
    port = tcp_listener(loop, &server, accept_client);
    EXPECT_OK(uv_tcp_init(loop, &client));
  }
  options.data = &port;
  return xuv_tcp_connect_with(&request, &client, "db", "sql", &options, note_connect);
}

TEST(reads_writes_and_a_shutdown_may_come_before_the_answer) {
  uv_shutdown_t ending = {0};
  EXPECT_OK(connect_with(loop, (xuv_connect_options_t){.resolve = resolve_later}));
  EXPECT_NOTES("db:sql:v6 db:sql:v4");
  EXPECT_OK(uv_read_start(STREAM_OF(&client), lend_buffer, note_read));
  EXPECT_OK(uv_write(&early, STREAM_OF(&client), text_buffer("early"), 1, note_write));
  EXPECT_OK(uv_shutdown(&ending, STREAM_OF(&client), note_shutdown));
  EXPECT_ERROR(uv_tcp_bind(&client, loopback(0), 0), UV_EBUSY);
  settle(loop);
  answer(lookups[1]); /* IPv6 stays unanswered, and only has its head start */
  EXPECT_NOTES("");
  AWAIT_NOTES(loop, "connect:ok write:ok shutdown:ok");
  RUN_UNTIL(loop, accepted.loop);
  EXPECT_EQ(uv_try_write(STREAM_OF(&accepted), text_buffer("reply"), 1), 5);
  AWAIT_NOTES(loop, "read:reply");
  EXPECT_OK(uv_read_start(STREAM_OF(&accepted), lend_buffer, note_read));
  AWAIT_NOTES(loop, "read:early read:EOF");
  close_all(loop);
  answer(lookups[0]);
}

TEST(a_failed_lookup_cancels_the_writes_and_leaves_the_handle_fit_for_another) {
  EXPECT_OK(
      connect_with(loop, (xuv_connect_options_t){.resolve = resolve_later, .family = AF_INET6}));
  EXPECT_OK(uv_read_start(STREAM_OF(&client), lend_buffer, note_read));
  EXPECT_OK(uv_write(&early, STREAM_OF(&client), text_buffer("early"), 1, note_write));
  xuv_lookup_answer(lookups[0], UV_EAI_NONAME, NULL);
  AWAIT_NOTES(loop, "db:sql:v6 connect:EAI_NONAME write:ECANCELED");
  EXPECT(!uv_is_writable(STREAM_OF(&client)) && !uv_is_active(HANDLE_OF(&client)));

  EXPECT_OK(
      connect_with(loop, (xuv_connect_options_t){.resolve = resolve_now, .family = AF_INET6}));
  AWAIT_NOTES(loop, "connect:EAI_NODATA");
  EXPECT_OK(connect_with(loop, (xuv_connect_options_t){.resolve = resolve_now}));
  AWAIT_NOTES(loop, "connect:ok");
  close_all(loop);
}

static void try_again(uv_connect_t *failed, int status) {
  static uv_write_t again = {.data = "again"};
  note_connect(failed, status);
  EXPECT_OK(connect_with(client.loop, (xuv_connect_options_t){.resolve = resolve_now}));
  EXPECT_OK(uv_write(&again, STREAM_OF(&client), text_buffer("again"), 1, note_write));
}

TEST(a_failure_spares_the_writes_of_a_connect_that_its_callback_starts) {
  xuv_connect_options_t options = {.resolve = resolve_now, .family = AF_INET6};
  port = tcp_listener(loop, &server, accept_client);
  EXPECT_OK(uv_tcp_init(loop, &client));
  EXPECT_OK(xuv_tcp_connect_with(&request, &client, "db", "sql", &options, try_again));
  EXPECT_OK(uv_write(&early, STREAM_OF(&client), text_buffer("early"), 1, note_write));
  AWAIT_NOTES(loop, "connect:EAI_NODATA write:ECANCELED connect:ok again:write:ok");
  RUN_UNTIL(loop, accepted.loop);
  EXPECT_OK(uv_read_start(STREAM_OF(&accepted), lend_buffer, note_read));
  AWAIT_NOTES(loop, "read:again");
  close_all(loop);
}

TEST(a_shutdown_that_waited_for_a_failed_connect_does_not_end_the_next) {
  uv_shutdown_t ending = {0};
  xuv_connect_options_t options = {.resolve = resolve_now, .family = AF_INET6};
  port = tcp_listener(loop, &server, accept_client);
  EXPECT_OK(uv_tcp_init(loop, &client));
  EXPECT_OK(xuv_tcp_connect_with(&request, &client, "db", "sql", &options, try_again));
  EXPECT_OK(uv_write(&early, STREAM_OF(&client), text_buffer("early"), 1, note_write));
  EXPECT_OK(uv_shutdown(&ending, STREAM_OF(&client), note_shutdown));
  AWAIT_NOTES(loop, "connect:EAI_NODATA write:ECANCELED shutdown:ECANCELED "
                    "connect:ok again:write:ok");
  EXPECT_OK(uv_write(&early, STREAM_OF(&client), text_buffer("more"), 1, note_write));
  EXPECT_OK(uv_shutdown(&ending, STREAM_OF(&client), note_shutdown));
  AWAIT_NOTES(loop, "write:ok shutdown:ok");
  close_all(loop);
}

TEST(a_handle_that_is_connecting_by_name_accepts_no_client) {
  EXPECT_OK(
      connect_with(loop, (xuv_connect_options_t){.resolve = resolve_later, .family = AF_INET}));
  EXPECT_ERROR(uv_accept(STREAM_OF(&server), STREAM_OF(&client)), UV_EBUSY);
  answer(lookups[1]);
  AWAIT_NOTES(loop, "db:sql:v4 connect:ok");
  close_all(loop);
}

TEST(a_resolver_that_never_answers_in_time_meets_the_deadline) {
  EXPECT_OK(
      connect_with(loop, (xuv_connect_options_t){.resolve = resolve_later, .family = AF_INET}));
  EXPECT_OK(xuv_connect_set_timeout(&request, 1));
  AWAIT_NOTES(loop, "db:sql:v4 connect:ETIMEDOUT");
  answer(lookups[1]);
  settle(loop);
  EXPECT(!accepted.loop);
  close_all(loop);
}

TEST(a_resolver_may_close_the_handle) {
  EXPECT_OK(connect_with(loop, (xuv_connect_options_t){.resolve = close_and_resolve}));
  AWAIT_NOTES(loop, "connect:ECANCELED close");
  close_all(loop);
}

TEST(the_source_is_the_address_that_the_server_sees) {
  uv_tcp_t spare;
  union address source, seen;
  EXPECT_OK(uv_tcp_init(loop, &spare));
  EXPECT_OK(uv_tcp_bind(&spare, loopback(0), 0));
  EXPECT_OK(uv_ip4_addr("127.0.0.1", tcp_port(&spare), &source.ip4));
  CLOSE(&spare, NULL);
  EXPECT_OK(
      connect_with(loop, (xuv_connect_options_t){.resolve = resolve_later, .source = &source.any}));
  answer(lookups[1]);
  AWAIT_NOTES(loop, "db:sql:v4 connect:ok");
  RUN_UNTIL(loop, accepted.loop);
  EXPECT_OK(uv_tcp_getpeername(&accepted, &seen.any, &(int){sizeof seen}));
  EXPECT_EQ(port_of(&seen), port_of(&source));
  close_all(loop);
}

TEST(a_source_that_is_not_local_or_of_another_family_is_an_error) {
  union address source = {0};
  xuv_connect_options_t options = {.resolve = resolve_now, .source = &source.any};
  EXPECT_ERROR(connect_with(loop, options), UV_EINVAL);
  EXPECT_ERROR(connect_with(loop, (xuv_connect_options_t){.family = AF_UNIX}), UV_EINVAL);
  EXPECT_OK(uv_ip4_addr("192.0.2.1", 0, &source.ip4));
  options.family = AF_INET6;
  EXPECT_ERROR(connect_with(loop, options), UV_EINVAL);
  options.family = AF_INET;
  EXPECT_OK(connect_with(loop, options));
  AWAIT_NOTES(loop, "connect:EADDRNOTAVAIL");
  close_all(loop);
}

TEST(a_filter_may_lie_over_a_stream_that_is_connecting_by_name) {
  static const xuv_stream_ops_t ops = {.read = inverter_read, .write = inverter_write};
  static struct inverter filter = {.awaits_greeting = true};
  EXPECT_OK(connect_with(loop, (xuv_connect_options_t){.resolve = resolve_now}));
  EXPECT_OK(xuv_filter_init(&filter.stream, STREAM_OF(&client), &ops));
  EXPECT_OK(uv_write(&early, STREAM_OF(&filter), text_buffer("\x97\x96"), 1, note_write));
  AWAIT_NOTES(loop, "connect:ok");
  RUN_UNTIL(loop, accepted.loop);
  EXPECT_EQ(uv_try_write(STREAM_OF(&accepted), text_buffer("G"), 1), 1);
  AWAIT_NOTES(loop, "write:ok");
  EXPECT_OK(uv_read_start(STREAM_OF(&accepted), lend_buffer, note_read));
  AWAIT_NOTES(loop, "read:hi");
  close_all(loop);
}
