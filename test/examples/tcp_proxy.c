/* examples/tcp_proxy.c, between a client and a server of the test's own. */
#include "support/client.h"
#include "support/program.h"

static struct job proxy;
static struct client client;
static struct client server;
static uv_tcp_t listener;
static int port;

static void start(void) {
  char target[8];
  snprintf(target, sizeof target, "%d", tcp_listener(test_loop(), &listener, note_connection));
  port = server_start(&proxy, example_command("tcp_proxy", "0", "localhost", target, NULL));
}

static void link_up(void) {
  client_connect(&client, port);
  AWAIT_NOTES(test_loop(), "connection:ok");
  client_accept(&server, &listener);
}

static void stop(void) {
  server_stop(&proxy);
  close_all(test_loop());
}

static void expect_half_close(struct client *first, struct client *second) {
  link_up();
  client_send(first, "question");
  client_shut_down(first);
  client_expect(second, "question");
  EXPECT_EQ(client_read_all(second), 0);
  client_send(second, "answer");
  client_shut_down(second);
  client_expect(first, "answer");
  client_expect_end(first);
  client_expect_end(second);
}

TEST(either_side_can_end_its_half_and_still_get_an_answer) {
  start();
  expect_half_close(&client, &server);
  expect_half_close(&server, &client);
  stop();
}

TEST(a_side_that_does_not_read_holds_back_only_that_direction) {
  start();
  link_up();
  client_flood(&client, 6);
  client_send(&server, "wait");
  client_expect(&client, "wait");
  client_expect_bulk(&server, 6);
  client_close(&client);
  client_expect_end(&server);
  stop();
}

TEST(a_reset_is_passed_on_as_a_reset) {
  start();
  link_up();
  client_send(&server, "part");
  client_expect(&client, "part");
  /* Wine forgets a reset that comes while no read waits. The proxy waits again by this answer. */
  client_send(&client, "seen");
  client_expect(&server, "seen");
  client_reset(&server);
  client_read_all(&client);
  EXPECT_ERROR(client.ended, UV_ECONNRESET);
  client_close(&client);
  expect_half_close(&client, &server);
  stop();
}

TEST(clients_are_turned_away_while_the_server_is_down) {
  start();
  CLOSE(&listener, NULL);
  for (int i = 0; i < 2; i++) {
    /* The reset may overtake the news that the connect succeeded. */
    int status = client_try(&client, loopback(port));
    if (status == 0)
      EXPECT_EQ(client_read_all(&client), 0);
    else
      EXPECT_ERROR(status, UV_ECONNRESET);
    client_close(&client);
  }
  stop();
}
