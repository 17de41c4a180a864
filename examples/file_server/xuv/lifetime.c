/* When a connection ends and is freed: that is its scope's business. */

#include "../server.h"

#include <stdlib.h>
#include <xuv.h>

struct scoped {
  struct connection connection;
  xuv_scope_t scope;
};

struct connection *connection_allocate(void) {
  struct scoped *scoped = calloc(1, sizeof *scoped);
  return (struct connection *)scoped;
}

static void free_connection(uv_handle_t *scope) {
  free(((struct connection *)scope->data)->wire);
  free(scope->data);
}

static void on_stalled(uv_stream_t *stream) {
  connection_close(stream->data);
}

int lifetime_start(struct connection *connection) {
  xuv_scope_t *scope = &((struct scoped *)connection)->scope;
  scope->data = connection;
  require(xuv_scope_init(connection->socket.loop, scope, free_connection), "open", "a scope");
  require(xuv_scope_add_handle(scope, (uv_handle_t *)connection->stream, NULL), "fill", "a scope");
  return xuv_stream_set_write_timeout(connection->stream, connection->server->idle_ms, on_stalled);
}

void lifetime_limit(struct connection *connection, uint64_t timeout) {
  xuv_scope_set_timeout(&((struct scoped *)connection)->scope, timeout);
}

void lifetime_hold(struct connection *connection) {
  xuv_scope_hold(&((struct scoped *)connection)->scope);
  lifetime_limit(connection, 0);
}

void lifetime_release(struct connection *connection) {
  xuv_scope_release(&((struct scoped *)connection)->scope);
}

void connection_close(struct connection *connection) {
  xuv_scope_end(&((struct scoped *)connection)->scope, 0);
}
