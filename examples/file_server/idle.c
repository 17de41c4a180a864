/* Idle timeouts, with a timer for each connection. Only replies restart it. */

#include "server.h"

static void on_idle(uv_timer_t *timer) {
  connection_close(timer->data);
}

void idle_start(struct connection *connection) {
  uv_timer_init(connection->socket.loop, &connection->idle_timer);
  connection->idle_timer.data = connection;
  connection->references++;
  idle_restart(connection, connection->server->idle_ms);
}

void idle_restart(struct connection *connection, uint64_t timeout) {
  uv_timer_start(&connection->idle_timer, on_idle, timeout, 0);
}

void idle_stop(struct connection *connection) {
  uv_close((uv_handle_t *)&connection->idle_timer, connection_release);
}
