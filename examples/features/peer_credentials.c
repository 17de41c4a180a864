/* A local server that asks the kernel who its client is. The client is its own. */

#include "../example.h"

#include <xuv.h>

#ifdef _WIN32
#  define NAME "\\\\.\\pipe\\peer-%d"
#else
#  define NAME "peer-%d.sock"
#endif

static void on_connection(uv_stream_t *listener, int status) {
  static uv_pipe_t accepted;
  xuv_credentials_t peer;
  must(status, "cannot listen");
  MUST(uv_pipe_init(listener->loop, &accepted, 0));
  MUST(uv_accept(listener, (uv_stream_t *)&accepted));
  MUST(xuv_pipe_peer_credentials(&accepted, &peer));
  printf("the client is %s process\n", peer.pid == uv_os_getpid() ? "this" : "another");
  uv_stop(listener->loop);
}

int main(void) {
  uv_loop_t *loop = uv_default_loop();
  uv_pipe_t listener, client;
  uv_connect_t connect;
  char name[64];
  snprintf(name, sizeof name, NAME, (int)uv_os_getpid());
  MUST(uv_pipe_init(loop, &listener, 0));
  MUST(uv_pipe_bind(&listener, name));
  MUST(uv_listen((uv_stream_t *)&listener, 1, on_connection));
  MUST(uv_pipe_init(loop, &client, 0));
  uv_pipe_connect(&connect, &client, name, NULL);
  uv_run(loop, UV_RUN_DEFAULT);

  MUST(xuv_loop_drain(loop, NULL));
  return MUST(uv_loop_close(loop));
}
