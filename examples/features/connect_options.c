/* Connects from a chosen address, with a resolver that knows one name, and writes before the
 * connection is there. The server is its own. */

#include "../example.h"

#include <xuv.h>

static void on_connection(uv_stream_t *listener, int status) {
  (void)listener, (void)status;
}

/* A real one would answer later, from its own callback. */
static void resolve(xuv_lookup_t *lookup, const char *host, const char *service, int family,
                    void *port) {
  struct sockaddr_in address;
  struct addrinfo entry = {.ai_addr = (struct sockaddr *)&address};
  printf("asked for %s of %s over IPv%d\n", service, host, family == AF_INET ? 4 : 6);
  MUST(uv_ip4_addr("127.0.0.1", *(int *)port, &address));
  xuv_lookup_answer(lookup, strcmp(host, "ledger") == 0 ? 0 : UV_EAI_NONAME, &entry);
}

static void on_written(uv_write_t *request, int status) {
  must(status, "cannot write");
  printf("sent %d bytes\n", (int)uv_write_nwritten(request));
  uv_stop(request->handle->loop);
}

int main(void) {
  uv_loop_t *loop = uv_default_loop();
  uv_tcp_t listener, client;
  uv_connect_t connect;
  uv_write_t write;
  uv_buf_t hello = uv_buf_init("hello", 5);
  struct sockaddr_in source;
  int port = listen_on_loopback(loop, &listener, 0, on_connection);
  xuv_connect_options_t options = {
      .source = (struct sockaddr *)&source, .resolve = resolve, .data = &port};

  MUST(uv_ip4_addr("127.0.0.1", 0, &source));
  MUST(uv_tcp_init(loop, &client));
  MUST(xuv_tcp_connect_with(&connect, &client, "ledger", "sql", &options, NULL));
  MUST(uv_write(&write, (uv_stream_t *)&client, &hello, 1, on_written));
  uv_run(loop, UV_RUN_DEFAULT);

  MUST(xuv_loop_drain(loop, NULL));
  return MUST(uv_loop_close(loop));
}
