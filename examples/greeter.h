/* The service of loop_per_core.c and workers.c: a greeting, then an echo. Put yours here. */

#ifndef GREETER_H
#define GREETER_H

#include "example.h"

#include <xuv.h>

struct client {
  uv_tcp_t socket;
  uv_write_t greeting;
  xuv_pump_t echo;
};

static inline void free_client(uv_handle_t *socket) {
  free(socket->data);
}

static inline void on_echo_ended(xuv_pump_t *echo, int status) {
  (void)status;
  if (!uv_is_closing((uv_handle_t *)echo->from))
    uv_close((uv_handle_t *)echo->from, free_client);
}

/* Serves the connection that waits on a listener or an IPC pipe. `greeting` must outlive it. */
static inline void greet(uv_stream_t *source, char *greeting) {
  struct client *client = allocate(sizeof *client);
  uv_stream_t *stream = (uv_stream_t *)&client->socket;
  uv_buf_t buffer = uv_buf_init(greeting, (unsigned)strlen(greeting));
  MUST(uv_tcp_init(source->loop, &client->socket));
  client->socket.data = client;
  if (uv_accept(source, stream) < 0 || uv_write(&client->greeting, stream, &buffer, 1, NULL) < 0 ||
      xuv_pump(&client->echo, stream, stream, on_echo_ended) < 0)
    uv_close((uv_handle_t *)stream, free_client);
}

#endif
