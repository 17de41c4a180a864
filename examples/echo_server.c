/* A TCP echo server that stops reading from a client who does not read its answers. */

#include "example.h"

#include <signal.h>

/* Bytes that the socket would not take at once. A client has at most one backlog. */
struct backlog {
  uv_write_t request;
  char bytes[];
};

static void on_read(uv_stream_t *client, ssize_t size, const uv_buf_t *buffer);

static void free_client(uv_handle_t *client) {
  free(client);
}

static void drop(uv_stream_t *client) {
  if (!uv_is_closing((uv_handle_t *)client))
    uv_close((uv_handle_t *)client, free_client);
}

static void on_backlog_sent(uv_write_t *request, int status) {
  uv_stream_t *client = request->handle;
  free(request);
  if (status < 0 || uv_read_start(client, lend_buffer, on_read) < 0)
    drop(client);
}

static int pause_until_sent(uv_stream_t *client, const char *bytes, size_t size) {
  struct backlog *backlog = malloc(sizeof *backlog + size);
  if (backlog == NULL)
    return UV_ENOMEM;
  memcpy(backlog->bytes, bytes, size);
  uv_buf_t buffer = uv_buf_init(backlog->bytes, (unsigned)size);
  int error = uv_write(&backlog->request, client, &buffer, 1, on_backlog_sent);
  if (error < 0) {
    free(backlog);
    return error;
  }
  return uv_read_stop(client);
}

static int echo(uv_stream_t *client, char *bytes, size_t size) {
  uv_buf_t buffer = uv_buf_init(bytes, (unsigned)size);
  int sent = uv_try_write(client, &buffer, 1);
  if (sent == UV_EAGAIN)
    sent = 0;
  if (sent < 0)
    return sent;
  return (size_t)sent == size ? 0 : pause_until_sent(client, bytes + sent, size - (size_t)sent);
}

/* Reading waits for the backlog, so at the end of input nothing is left to send. */
static void on_read(uv_stream_t *client, ssize_t size, const uv_buf_t *buffer) {
  if (size < 0 || (size > 0 && echo(client, buffer->base, (size_t)size) < 0))
    drop(client);
}

static void on_connection(uv_stream_t *listener, int status) {
  if (status < 0)
    return;
  uv_tcp_t *client = allocate(sizeof *client);
  uv_stream_t *stream = (uv_stream_t *)client;
  MUST(uv_tcp_init(listener->loop, client));
  if (uv_accept(listener, stream) < 0 || uv_tcp_nodelay(client, 1) < 0 ||
      uv_read_start(stream, lend_buffer, on_read) < 0)
    drop(stream);
}

int main(int argc, char **argv) {
  static uv_tcp_t listener;
  int port = argc > 1 ? number_between(argv[1], 0, 65535) : 7000;
  if (argc > 2 || port < 0)
    return usage("echo_server [PORT]   (default 7000; 0 picks a free one)");
#ifdef SIGPIPE
  (void)signal(SIGPIPE, SIG_IGN); /* Needed on libuv only. */
#endif
  print_port(listen_on_loopback(uv_default_loop(), &listener, port, on_connection));
  return uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}
