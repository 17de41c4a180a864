/* When a connection ends and is freed, by hand: a timer, and a count of what still points to it. */

#include "server.h"

#include <stdlib.h>

struct counted {
  struct connection connection;
  uv_timer_t timer;
  int references; /* Its open handles, and the reply in progress. */
};

struct connection *connection_allocate(void) {
  struct counted *counted = calloc(1, sizeof *counted);
  return (struct connection *)counted;
}

static void release(uv_handle_t *handle) {
  struct counted *counted = handle->data;
  if (--counted->references > 0)
    return;
  free(counted->connection.wire);
  free(counted);
}

int lifetime_start(struct connection *connection) {
  struct counted *counted = (struct counted *)connection;
  counted->timer.data = counted;
  counted->references = 2;
  return uv_timer_init(connection->socket.loop, &counted->timer);
}

static void on_late(uv_timer_t *timer) {
  connection_close(timer->data);
}

void lifetime_limit(struct connection *connection, uint64_t timeout) {
  uv_timer_start(&((struct counted *)connection)->timer, on_late, timeout, 0);
}

/* transfer.c moves the limit on as the reply is sent. */
void lifetime_hold(struct connection *connection) {
  ((struct counted *)connection)->references++;
}

void lifetime_release(struct connection *connection) {
  release((uv_handle_t *)connection->stream);
}

void connection_close(struct connection *connection) {
  if (uv_is_closing((uv_handle_t *)connection->stream))
    return;
  uv_close((uv_handle_t *)&((struct counted *)connection)->timer, release);
  uv_close((uv_handle_t *)connection->stream, release);
}
