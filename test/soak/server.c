/* The echo server. It reads nothing more from a client until that has taken what it was sent. */
#include <string.h>

#include "soak.h"

struct connection {
  union {
    uv_handle_t handle;
    uv_stream_t stream;
    uv_tcp_t tcp;
    uv_pipe_t pipe;
  } as;
  uv_shutdown_t shutdown;
};

struct echo {
  uv_write_t req;
  bool paused_reading;
  char bytes[];
};

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer);

static void on_close(uv_handle_t *handle) {
  ((struct server *)handle->data)->closed++;
  free(handle);
}

static void end(uv_stream_t *stream, int status) {
  if (status != UV_ECONNRESET && status != UV_EPIPE && status != UV_ENOTCONN &&
      status != UV_ECANCELED)
    REQUIRE_OK(status);
  if (!uv_is_closing((uv_handle_t *)stream))
    uv_close((uv_handle_t *)stream, on_close);
}

static void on_shutdown(uv_shutdown_t *req, int status) {
  end(req->handle, status);
}

static void on_write(uv_write_t *req, int status) {
  if (status != 0)
    end(req->handle, status);
  else if (((struct echo *)req)->paused_reading && !uv_is_closing((uv_handle_t *)req->handle))
    REQUIRE_OK(uv_read_start(req->handle, lend_buffer, on_read));
  free(req);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  if (size == UV_EOF)
    REQUIRE_OK(uv_shutdown(&((struct connection *)stream)->shutdown, stream, on_shutdown));
  else if (size < 0)
    end(stream, (int)size);
  if (size <= 0)
    return;
  struct echo *echo = allocate(sizeof *echo + (size_t)size);
  uv_buf_t copy = uv_buf_init(memcpy(echo->bytes, buffer->base, (size_t)size), (unsigned)size);
  REQUIRE_OK(uv_write(&echo->req, stream, &copy, 1, on_write));
  echo->paused_reading = stream->write_queue_size > 0;
  if (echo->paused_reading)
    uv_read_stop(stream);
}

static void on_connection(uv_stream_t *listener, int status) {
  struct connection *connection = allocate(sizeof *connection);
  REQUIRE_OK(status);
  REQUIRE_OK(listener->type == UV_TCP ? uv_tcp_init(listener->loop, &connection->as.tcp)
                                      : uv_pipe_init(listener->loop, &connection->as.pipe, 0));
  connection->as.handle.data = listener->data;
  REQUIRE_OK(uv_accept(listener, &connection->as.stream));
  if (listener->type == UV_TCP) {
    REQUIRE_OK(uv_tcp_nodelay(&connection->as.tcp, 1));
    REQUIRE_OK(uv_send_buffer_size(&connection->as.handle, &(int){64 * 1024}));
  }
  REQUIRE_OK(uv_read_start(&connection->as.stream, lend_buffer, on_read));
}

void server_start(uv_loop_t *loop, struct server *server) {
  struct sockaddr *address = (struct sockaddr *)&server->address;
  server->tcp.data = server->pipe.data = server;
  REQUIRE_OK(uv_ip4_addr("127.0.0.1", 0, &server->address));
  REQUIRE_OK(uv_tcp_init(loop, &server->tcp));
  REQUIRE_OK(uv_tcp_bind(&server->tcp, address, 0));
  REQUIRE_OK(uv_listen((uv_stream_t *)&server->tcp, 1024, on_connection));
  REQUIRE_OK(uv_tcp_getsockname(&server->tcp, address, &(int){sizeof server->address}));

  (void)snprintf(server->name + 1, sizeof server->name - 1, "xuv-soak-%d", uv_os_getpid());
  REQUIRE_OK(uv_pipe_init(loop, &server->pipe, 0));
  REQUIRE_OK(uv_pipe_bind2(&server->pipe, server->name, sizeof server->name, 0));
  REQUIRE_OK(uv_listen((uv_stream_t *)&server->pipe, 1024, on_connection));
}

void server_dial(const struct server *server, uv_loop_t *loop, uv_tcp_t *tcp, uv_connect_t *req,
                 uv_connect_cb cb) {
  static uint32_t dialled;
  struct sockaddr_in from = {.sin_family = AF_INET};
  from.sin_addr.s_addr = htonl(0x7f010001 + dialled++ % 60000); /* 127.1.0.1 and on */
  REQUIRE_OK(uv_tcp_init(loop, tcp));
  REQUIRE_OK(uv_tcp_bind(tcp, (struct sockaddr *)&from, 0));
  REQUIRE_OK(uv_tcp_nodelay(tcp, 1));
  REQUIRE_OK(uv_tcp_connect(req, tcp, (const struct sockaddr *)&server->address, cb));
}
