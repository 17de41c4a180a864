/* Connecting by name, and giving up. connect_race_linux.c has the race itself, and
 * connect_resolver_linux.c all that needs a real name. */
#include <xuv.h>

#include "network.h"

static uv_tcp_t server, client, accepted;
static uv_connect_t request;

static void ignore_client(uv_stream_t *listener, int status) {
  EXPECT_OK(status);
  listener->data = listener;
}

static void connect_by_name(uv_loop_t *loop, const char *host, int port) {
  char service[8];
  (void)snprintf(service, sizeof service, "%d", port);
  if (!client.loop)
    EXPECT_OK(uv_tcp_init(loop, &client));
  EXPECT_OK(xuv_tcp_connect_name(&request, &client, host, service, note_connect));
}

TEST(a_stream_connected_by_name_is_an_ordinary_stream) {
  connect_by_name(loop, "127.0.0.1", tcp_listener(loop, &server, ignore_client));
  EXPECT_ERROR(xuv_tcp_connect_name(&request, &client, "127.0.0.1", "1", NULL), UV_EALREADY);
  EXPECT_OK(uv_tcp_nodelay(&client, 1));
  AWAIT_NOTES(loop, "connect:ok");
  EXPECT(request.handle == STREAM_OF(&client));
  EXPECT_ERROR(xuv_connect_cancel(&request), UV_EINVAL);
  EXPECT_ERROR(xuv_connect_set_timeout(&request, 1), UV_EINVAL);
  EXPECT_ERROR(xuv_tcp_connect_name(&request, &client, "127.0.0.1", "1", NULL), UV_EBUSY);

  RUN_UNTIL(loop, server.data != NULL);
  EXPECT_OK(uv_tcp_init(loop, &accepted));
  EXPECT_OK(uv_accept(STREAM_OF(&server), STREAM_OF(&accepted)));
  EXPECT_EQ(uv_try_write(STREAM_OF(&accepted), text_buffer("hello"), 1), 5);
  EXPECT_OK(uv_read_start(STREAM_OF(&client), lend_buffer, note_read));
  AWAIT_NOTES(loop, "read:hello");
  close_all(loop);
}

TEST(the_error_of_the_attempt_or_the_lookup_is_delivered) {
  EXPECT_OK(uv_tcp_init(loop, &server));
  EXPECT_OK(uv_tcp_bind(&server, loopback(0), 0));
  int port = tcp_port(&server);
  CLOSE(&server, NULL);
  connect_by_name(loop, "127.0.0.1", port);
  AWAIT_NOTES(loop, "connect:ECONNREFUSED");
  EXPECT_ERROR(xuv_tcp_connect_name(&request, &client, NULL, "1", NULL), UV_EINVAL);
  EXPECT_OK(xuv_tcp_connect_name(&request, &client, "127.0.0.1", "no-such-service", note_connect));
  uv_run(loop, UV_RUN_DEFAULT);
  EXPECT(strncmp(notes(), "connect:EAI_", 12) == 0);
  close_all(loop);
}

TEST(a_service_that_is_no_port_is_refused_at_once) {
  static const char *const services[] = {"108805", "65536", "-1", " 4294967376", ""};
  EXPECT_OK(uv_tcp_init(loop, &client));
  for (size_t i = 0; i < COUNT_OF(services); i++)
    EXPECT_ERROR(xuv_tcp_connect_name(&request, &client, "127.0.0.1", services[i], note_connect),
                 UV_EINVAL);
  EXPECT(!uv_loop_alive(loop));
  close_all(loop);
}

TEST(a_cancelled_connect_leaves_the_handle_fit_for_another) {
  int port = tcp_listener(loop, &server, ignore_client);
  connect_by_name(loop, "127.0.0.1", port);
  EXPECT_OK(xuv_connect_cancel(&request));
  EXPECT_NOTES("");
  AWAIT_NOTES(loop, "connect:ECANCELED");

  uv_write_t write = {0};
  EXPECT_OK(uv_tcp_connect(&request, &client, loopback(port), note_connect));
  EXPECT_OK(uv_write(&write, STREAM_OF(&client), text_buffer("never"), 1, note_write));
  EXPECT_OK(xuv_connect_cancel(&request));
  AWAIT_NOTES(loop, "connect:ECANCELED write:ECANCELED");

  connect_by_name(loop, "127.0.0.1", port);
  AWAIT_NOTES(loop, "connect:ok");
  close_all(loop);
}

TEST(closing_cancels_a_connect_by_name) {
  connect_by_name(loop, "127.0.0.1", tcp_listener(loop, &server, ignore_client));
  CLOSE(&client, note_close);
  AWAIT_NOTES(loop, "connect:ECANCELED close");
  close_all(loop);
}

TEST(a_connect_that_is_in_time_hears_nothing_of_its_deadline) {
  EXPECT_OK(xuv_set_clock(loop, XUV_CLOCK_MANUAL));
  connect_by_name(loop, "127.0.0.1", tcp_listener(loop, &server, ignore_client));
  EXPECT_OK(xuv_connect_set_timeout(&request, 10));
  AWAIT_NOTES(loop, "connect:ok");
  EXPECT_OK(xuv_clock_advance(loop, 1000000000));
  settle(loop);
  EXPECT_NOTES("");
  EXPECT(uv_is_writable(STREAM_OF(&client)));
  close_all(loop);
}
