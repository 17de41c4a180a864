/* A TCP proxy. Each direction is a pump, which stops reading while the other side is full and
 * passes on the end of its input while the opposite direction carries on. */

#include "example.h"

#include <xuv.h>

enum {
  CONNECT_TIMEOUT_MS = 10000
};

struct link {
  uv_tcp_t client;
  uv_tcp_t server;
  uv_connect_t connect;
  xuv_pump_t upstream;
  xuv_pump_t downstream;
  int pumps_ended;
  int sockets_closed;
};

static const char *server_host;
static const char *server_port;

static void on_closed(uv_handle_t *socket) {
  struct link *link = socket->data;
  if (++link->sockets_closed == 2)
    free(link);
}

/* After an error the peer gets a reset, so that it does not take part of a stream for all of it. */
static void close_socket(uv_tcp_t *socket, int error) {
  uv_handle_t *handle = (uv_handle_t *)socket;
  if (!uv_is_closing(handle) && (error == 0 || uv_tcp_close_reset(socket, on_closed) < 0))
    uv_close(handle, on_closed);
}

/* Requests on the sockets are cancelled, and called back, before the link is freed. */
static void close_link(struct link *link, int error) {
  close_socket(&link->client, error);
  close_socket(&link->server, error);
}

static void on_pump_ended(xuv_pump_t *pump, int status) {
  struct link *link = pump->from->data;
  if (status < 0 || ++link->pumps_ended == 2)
    close_link(link, status);
}

static int forward(xuv_pump_t *pump, uv_tcp_t *from, uv_tcp_t *to) {
  int error = uv_tcp_nodelay(to, 1);
  return error < 0 ? error : xuv_pump(pump, (uv_stream_t *)from, (uv_stream_t *)to, on_pump_ended);
}

static void on_connected(uv_connect_t *request, int status) {
  struct link *link = request->handle->data;
  if (status < 0)
    fprintf(stderr, "cannot reach %s port %s: %s\n", server_host, server_port, uv_strerror(status));
  if (status == 0)
    status = forward(&link->upstream, &link->client, &link->server);
  if (status == 0)
    status = forward(&link->downstream, &link->server, &link->client);
  if (status < 0)
    close_link(link, status);
}

static void on_connection(uv_stream_t *listener, int status) {
  if (status < 0)
    return;
  struct link *link = allocate(sizeof *link);
  MUST(uv_tcp_init(listener->loop, &link->client));
  MUST(uv_tcp_init(listener->loop, &link->server));
  link->client.data = link->server.data = link;
  status = uv_accept(listener, (uv_stream_t *)&link->client);
  if (status == 0)
    status =
        xuv_tcp_connect_name(&link->connect, &link->server, server_host, server_port, on_connected);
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
