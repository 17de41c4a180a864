/* Resolves a name and connects, racing IPv6 and IPv4, with a deadline. With no arguments it
 * connects to a listener of its own, which only has IPv4. */

#include "../example.h"

#include <xuv.h>

static void on_connection(uv_stream_t *listener, int status) {
  (void)listener, (void)status;
}

static void on_connected(uv_connect_t *request, int status) {
  struct sockaddr_storage peer;
  int size = sizeof peer;
  char name[64];
  must(status, "cannot connect");
  MUST(uv_tcp_getpeername((uv_tcp_t *)request->handle, (struct sockaddr *)&peer, &size));
  MUST(uv_ip_name((struct sockaddr *)&peer, name, sizeof name));
  printf("connected to %s\n", name);
  uv_stop(request->handle->loop);
}

int main(int argc, char **argv) {
  uv_loop_t *loop = uv_default_loop();
  uv_tcp_t listener;
  uv_tcp_t client;
  uv_connect_t request;
  char own_port[12];
  if (argc != 1 && argc != 3)
    return usage("connect_by_name [HOST PORT]");
  if (argc == 1)
    snprintf(own_port, sizeof own_port, "%d",
             listen_on_loopback(loop, &listener, 0, on_connection));
  const char *host = argc == 3 ? argv[1] : "localhost";
  const char *port = argc == 3 ? argv[2] : own_port;

  MUST(uv_tcp_init(loop, &client));
  MUST(xuv_tcp_connect_name(&request, &client, host, port, on_connected));
  MUST(xuv_connect_set_timeout(&request, 10000));
  uv_run(loop, UV_RUN_DEFAULT);

  MUST(xuv_loop_drain(loop, NULL));
  return MUST(uv_loop_close(loop));
}
