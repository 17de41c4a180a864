/* Idle timeouts, as xuv keeps them: any byte read or written starts the wait anew. */

#include "../server.h"

#include <xuv.h>

static void on_idle(uv_stream_t *stream) {
  connection_close(stream->data);
}

void idle_start(struct connection *connection) {
  idle_restart(connection, connection->server->idle_ms);
}

void idle_restart(struct connection *connection, uint64_t timeout) {
  if (xuv_stream_set_idle_timeout(connection->stream, timeout, on_idle) < 0)
    connection_close(connection);
}

void idle_stop(struct connection *connection) {
  (void)connection; /* The timeout ends with its stream. */
}
