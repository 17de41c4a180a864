/* TCP servers, loaded by another process. */
#include "workloads.h"

#include <stdlib.h>
#include <string.h>

struct client {
  uv_tcp_t socket;
  uv_write_t write;
  char reply[MESSAGE_SIZE];
};

static void listen_to(int fd, uv_connection_cb on_connection) {
  static uv_tcp_t listener;
  uv_tcp_init(LOOP, &listener);
  REQUIRE(uv_tcp_open(&listener, fd) == 0);
  REQUIRE(uv_listen((uv_stream_t *)&listener, SOMAXCONN, on_connection) == 0);
}

static uv_stream_t *accept_client(uv_stream_t *listener, int status) {
  struct client *client = bench_allocate(1, sizeof *client);
  uv_tcp_init(listener->loop, &client->socket);
  REQUIRE(status == 0 && uv_accept(listener, (uv_stream_t *)client) == 0);
  return (uv_stream_t *)client;
}

static void on_echoed(uv_write_t *write, int status) {
  (void)write;
  REQUIRE(status == 0);
  if (!bench_count(64))
    bench_finish();
}

static void on_message(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  struct client *client = (struct client *)stream;
  REQUIRE(size == MESSAGE_SIZE);
  uv_buf_t reply = {memcpy(client->reply, buffer->base, MESSAGE_SIZE), MESSAGE_SIZE};
  REQUIRE(uv_write(&client->write, stream, &reply, 1, on_echoed) == 0);
}

static unsigned connected;

static void on_echo_client(uv_stream_t *listener, int status) {
  REQUIRE(uv_read_start(accept_client(listener, status), lend_buffer, on_message) == 0);
  connected++;
  bench_start();
}

void bench_echo(unsigned size) {
  listen_to(load_echo(size), on_echo_client);
  run_loop();
}

static void on_closed(uv_handle_t *handle) {
  free(handle);
  if (!bench_count(16))
    bench_finish();
}

static void on_short_lived_client(uv_stream_t *listener, int status) {
  uv_close((uv_handle_t *)accept_client(listener, status), on_closed);
}

/* The library makes this listener: one that it is given would be kept off io_uring. */
void bench_accepts(unsigned size) {
  static uv_tcp_t listener;
  struct sockaddr_in address;
  (void)size;
  uv_ip4_addr("127.0.0.1", 0, &address);
  uv_tcp_init(LOOP, &listener);
  REQUIRE(uv_tcp_bind(&listener, (struct sockaddr *)&address, 0) == 0);
  REQUIRE(uv_tcp_nodelay(&listener, 1) == 0);
  REQUIRE(uv_listen((uv_stream_t *)&listener, SOMAXCONN, on_short_lived_client) == 0);
  REQUIRE(uv_tcp_getsockname(&listener, (struct sockaddr *)&address, &(int){sizeof address}) == 0);
  load_connects_to(&address);
  run_loop();
}

static void do_nothing(uv_work_t *work) {
  (void)work;
}

static void on_second(uv_timer_t *timer) {
  (void)timer;
  bench_finish_with(1);
}

/* One second with `size` silent connections, and a pool that has been used. */
void bench_idle(unsigned size) {
  static uv_work_t works[8];
  static uv_timer_t timer;
  listen_to(load_idle(size), on_echo_client);
  for (size_t i = 0; i < sizeof works / sizeof *works; i++)
    REQUIRE(uv_queue_work(LOOP, &works[i], do_nothing, NULL) == 0);
  while (connected < size)
    uv_run(LOOP, UV_RUN_ONCE);
  uv_run(LOOP, UV_RUN_NOWAIT);
  uv_timer_init(LOOP, &timer);
  uv_timer_start(&timer, on_second, 1000, 0);
  run_loop();
}
