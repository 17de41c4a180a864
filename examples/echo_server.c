/* A TCP echo server that stops reading from a client who does not read its answers. */

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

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

/* One buffer serves every client, since on_read sends or copies its bytes before returning. */
static void lend_buffer(uv_handle_t *client, size_t suggested, uv_buf_t *buffer) {
  static char shared[64 * 1024];
  (void)client;
  (void)suggested;
  *buffer = uv_buf_init(shared, sizeof shared);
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
  uv_tcp_t *client = malloc(sizeof *client);
  if (client == NULL || uv_tcp_init(listener->loop, client) < 0) {
    (void)fputs("echo_server: out of memory\n", stderr);
    exit(1);
  }
  uv_stream_t *stream = (uv_stream_t *)client;
  if (uv_accept(listener, stream) < 0 || uv_tcp_nodelay(client, 1) < 0 ||
      uv_read_start(stream, lend_buffer, on_read) < 0)
    drop(stream);
}

/* Returns the port that was bound, or an error code. */
static int listen_on_loopback(uv_tcp_t *listener, int port) {
  struct sockaddr_in address;
  int size = sizeof address;
  int error = uv_ip4_addr("127.0.0.1", port, &address);
  if (error == 0)
    error = uv_tcp_init(uv_default_loop(), listener);
  if (error == 0)
    error = uv_tcp_bind(listener, (struct sockaddr *)&address, 0);
  if (error == 0)
    error = uv_listen((uv_stream_t *)listener, SOMAXCONN, on_connection);
  if (error == 0)
    error = uv_tcp_getsockname(listener, (struct sockaddr *)&address, &size);
  return error < 0 ? error : ntohs(address.sin_port);
}

int main(int argc, char **argv) {
  static uv_tcp_t listener;
  const char *text = argc > 1 ? argv[1] : "7000";
  char *end;
  long wanted = strtol(text, &end, 10);
  if (argc > 2 || end == text || *end != '\0' || wanted < 0 || wanted > 65535) {
    (void)fputs("usage: echo_server [PORT]   (default 7000; 0 picks a free one)\n", stderr);
    return 2;
  }
#ifdef SIGPIPE
  (void)signal(SIGPIPE, SIG_IGN); /* Needed on libuv only. */
#endif
  int port = listen_on_loopback(&listener, (int)wanted);
  if (port < 0) {
    (void)fprintf(stderr, "echo_server: cannot listen on port %s: %s\n", text, uv_strerror(port));
    return 1;
  }
  printf("Listening on 127.0.0.1:%d\n", port);
  (void)fflush(stdout);
  return uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}
