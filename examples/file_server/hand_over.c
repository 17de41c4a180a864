/* libuv cannot move a connection to another loop. xuv/ has the other choice. */

#include "server.h"

int hand_over_expect(struct server *server, bool expect) {
  (void)server, (void)expect;
  return UV_ENOTSUP;
}

int hand_over(struct connection *connection, struct server *server) {
  (void)connection, (void)server;
  return UV_ENOTSUP;
}
