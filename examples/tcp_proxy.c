/* A TCP proxy. Each direction is a pump, which stops reading while the other side is full and
 * passes on the end of its input while the opposite direction carries on. */

#include "example.h"

#include <xuv.h>

enum {
  CONNECT_TIMEOUT_MS = 10000
};

struct link {
  xuv_scope_t scope;
  uv_tcp_t sockets[2]; /* The client's, and the server's. */
  xuv_pump_t pumps[2];
  uv_connect_t connect;
  int pumps_ended;
};

static const char *server_host;
static const char *server_port;

/* This follows the callbacks of both sockets, and of all the requests on them. */
static void free_link(uv_handle_t *scope) {
  free(scope->data);
}

/* After an error the peers get a reset, so that they do not take part of a stream for all of it. */
static void close_link(struct link *link, int error) {
  for (int i = 0; i < 2 && error < 0; i++)
    uv_tcp_close_reset(&link->sockets[i], NULL);
  xuv_scope_end(&link->scope, error);
}

static void on_pump_ended(xuv_pump_t *pump, int status) {
  struct link *link = pump->from->data;
  if (status < 0 || ++link->pumps_ended == 2)
    close_link(link, status);
}

static void on_connected(uv_connect_t *request, int status) {
  struct link *link = request->handle->data;
  if (status < 0)
    fprintf(stderr, "cannot reach %s port %s: %s\n", server_host, server_port, uv_strerror(status));
  for (int i = 0; i < 2 && status == 0; i++)
    status = xuv_pump(&link->pumps[i], (uv_stream_t *)&link->sockets[i],
                      (uv_stream_t *)&link->sockets[1 - i], on_pump_ended);
  if (status < 0)
    close_link(link, status);
}

static void on_connection(uv_stream_t *listener, int status) {
  if (status < 0)
    return;
  struct link *link = allocate(sizeof *link);
  MUST(xuv_scope_init(listener->loop, &link->scope, free_link));
  link->scope.data = link->sockets[0].data = link->sockets[1].data = link;
  for (int i = 0; i < 2; i++) {
    MUST(uv_tcp_init(listener->loop, &link->sockets[i]));
    MUST(uv_tcp_nodelay(&link->sockets[i], 1));
    MUST(xuv_scope_add_handle(&link->scope, (uv_handle_t *)&link->sockets[i], NULL));
  }
  status = uv_accept(listener, (uv_stream_t *)&link->sockets[0]);
  if (status == 0)
    status = xuv_tcp_connect_name(&link->connect, &link->sockets[1], server_host, server_port,
                                  on_connected);
  if (status == 0)
    status = xuv_connect_set_timeout(&link->connect, CONNECT_TIMEOUT_MS);
  if (status < 0)
    close_link(link, status);
}

int main(int argc, char **argv) {
  static uv_tcp_t listener;
  int port = argc == 4 ? number_between(argv[1], 0, 65535) : -1;
  if (port < 0)
    return usage("tcp_proxy PORT SERVER_HOST SERVER_PORT");
  server_host = argv[2];
  server_port = argv[3];
  print_port(listen_on_loopback(uv_default_loop(), &listener, port, on_connection));
  return uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}
