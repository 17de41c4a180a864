/* The loop itself, and one event among many handles. */
#include "workloads.h"

#include <signal.h>
#include <sys/eventfd.h>

static void on_connection(uv_stream_t *listener, int status) {
  (void)listener;
  (void)status;
}

void bench_empty_iteration(unsigned size) {
  static uv_tcp_t listener;
  uv_loop_t *loop = LOOP;
  (void)size;
  uv_tcp_init(loop, &listener);
  REQUIRE(uv_tcp_open(&listener, load_none()) == 0);
  REQUIRE(uv_listen((uv_stream_t *)&listener, 1, on_connection) == 0);
  bench_start();
  while (bench_count(1024))
    uv_run(loop, UV_RUN_NOWAIT);
  bench_finish();
}

static void send_again(uv_async_t *async) {
  if (!bench_count(64))
    bench_finish();
  uv_async_send(async->data);
}

void bench_async_one(unsigned size) {
  uv_async_t *asyncs = bench_allocate(size, sizeof *asyncs);
  for (unsigned i = 0; i < size; i++) {
    uv_async_init(LOOP, &asyncs[i], send_again);
    asyncs[i].data = &asyncs[i];
  }
  uv_async_send(&asyncs[size / 2]);
  run_loop();
}

static void send_back(uv_async_t *async) {
  uv_async_send(async->data);
}

static void run_other(void *loop) {
  uv_run(loop, UV_RUN_DEFAULT);
}

void bench_async_ping_pong(unsigned size) {
  static uv_loop_t other;
  static uv_async_t ping;
  static uv_async_t pong;
  uv_thread_t thread;
  (void)size;
  REQUIRE(uv_loop_init(&other) == 0);
  uv_async_init(LOOP, &ping, send_again);
  uv_async_init(&other, &pong, send_back);
  ping.data = &pong;
  pong.data = &ping;
  REQUIRE(uv_thread_create(&thread, run_other, &other) == 0);
  uv_async_send(&pong);
  run_loop();
}

static void on_ready(uv_poll_t *poll, int status, int events) {
  (void)poll;
  REQUIRE(status == 0 && events == UV_READABLE);
  if (!bench_count(64))
    bench_finish();
}

void bench_poll_one(unsigned size) {
  uv_poll_t *polls = bench_allocate(size, sizeof *polls);
  for (unsigned i = 0; i < size; i++) {
    REQUIRE(uv_poll_init(LOOP, &polls[i], eventfd(i == size / 2, 0)) == 0);
    REQUIRE(uv_poll_start(&polls[i], UV_READABLE, on_ready) == 0);
  }
  run_loop();
}

static void raise_again(uv_signal_t *handle, int number) {
  (void)handle;
  if (!bench_count(64))
    bench_finish();
  REQUIRE(raise(number) == 0);
}

void bench_signal_one(unsigned size) {
  uv_signal_t *handles = bench_allocate(size, sizeof *handles);
  for (unsigned i = 0; i < size; i++) {
    REQUIRE(uv_signal_init(LOOP, &handles[i]) == 0);
    REQUIRE(uv_signal_start(&handles[i], raise_again, i == size / 2 ? SIGUSR1 : SIGUSR2) == 0);
  }
  REQUIRE(raise(SIGUSR1) == 0);
  run_loop();
}
