/* examples/echo_server.c */
#include "support/client.h"
#include "support/program.h"

static struct job server;
static struct client client;
static struct client other;

static int start(void) {
  return server_start(&server, example_command("echo_server", "0", NULL));
}

TEST(each_client_gets_its_own_bytes_back_and_then_the_end) {
  int port = start();
  client_connect(&client, port);
  client_connect(&other, port);
  client_send(&client, "one");
  client_send(&other, "two");
  client_shut_down(&client);
  client_expect(&other, "two");
  client_expect(&client, "one");
  client_expect_end(&client);
  client_close(&other);
  server_stop(&server);
}

TEST(a_client_that_does_not_read_is_held_back_and_loses_nothing) {
  client_connect(&client, start());
  client_flood(&client, 6);
  client_shut_down(&client);
  client_expect_bulk(&client, 6);
  client_expect_end(&client);
  server_stop(&server);
}

TEST(a_client_that_vanishes_harms_no_other) {
  int port = start();
  client_connect(&client, port);
  client_flood(&client, 6);
  client_close(&client);
  client_connect(&other, port);
  client_send(&other, "still there?");
  client_expect(&other, "still there?");
  client_close(&other);
  server_stop(&server);
}

TEST(a_bad_or_busy_port_is_explained) {
  char port[8];
  expect_complaint(example_command("echo_server", "70000", NULL), 2, "usage:");
  snprintf(port, sizeof port, "%d", start());
  expect_complaint(example_command("echo_server", port, NULL), 1, uv_strerror(UV_EADDRINUSE));
  server_stop(&server);
}
