/* Connecting with options, cancelling a write, credentials, and timers that count sleep. */
#include <xuv.h>

#include "network.h"
#include "scenario.h"

static int port;

static void resolve(xuv_lookup_t *lookup, const char *host, const char *service, int family,
                    void *data) {
  (void)host, (void)service, (void)family, (void)data;
  union address address = {.ip4 = *(const struct sockaddr_in *)loopback(port)};
  xuv_lookup_answer(lookup, 0, &(struct addrinfo){.ai_addr = &address.any});
}

static void on_client(uv_stream_t *listener, int status) {
  (void)listener;
  observe(status, "listen");
}

static void on_early_write(uv_write_t *request, int status) {
  complete_request(request, status == UV_ECANCELED && fault_has_harmed() ? 0 : status, "write");
}

SCENARIO(connects_with_options) {
  static uv_tcp_t server, client;
  static uv_connect_t connect;
  static uv_write_t write;
  uv_buf_t text = text_part(0, TEXT_SIZE);
  port = tcp_listener(loop, &server, on_client);
  xuv_connect_options_t options = {.source = loopback(0), .resolve = resolve};
  EXPECT_OK(uv_tcp_init(loop, &client));
  faults_begin();
  TRY(REQUEST(&connect, xuv_tcp_connect_with(&connect, &client, "db", "1", &options, on_connect)));
  TRY(REQUEST(&write, uv_write(&write, STREAM_OF(&client), &text, 1, on_early_write)));
  await_requests();
  EXPECT_EQ(uv_write_nwritten(&write), TEXT_SIZE);
}

static void on_cancelled(uv_write_t *request, int status) {
  complete_request(request, status == UV_ECANCELED ? 0 : status, "write");
}

SCENARIO(cancelled_writes) {
  static xuv_stream_t ends[2];
  static uv_write_t first, second;
  static struct inbox inbox;
  uv_buf_t parts[12];
  for (size_t i = 0; i < COUNT_OF(parts); i++)
    parts[i] = text_part(i * 8, i * 8 + 8);
  faults_begin();
  TRY(xuv_stream_pair(loop, &ends[0], &ends[1], 40));
  TRY(REQUEST(&first, uv_write(&first, STREAM_OF(ends), parts, COUNT_OF(parts), on_cancelled)));
  EXPECT_OK(uv_cancel((uv_req_t *)&first));
  await_requests();
  uv_buf_t rest = text_part(uv_write_nwritten(&first), TEXT_SIZE);
  TRY(REQUEST(&second, uv_write(&second, STREAM_OF(ends), &rest, 1, on_write)));
  TRY(start_reading(&ends[1], &inbox));
  await_text(&inbox, TEXT_SIZE);
}

SCENARIO(credentials) {
  static uv_pipe_t ends[2];
  xuv_credentials_t peer;
  pipe_pair(loop, &ends[0], &ends[1], 0);
  allow_error(UV_ENOTCONN);
  faults_begin();
  TRY(xuv_pipe_peer_credentials(&ends[0], &peer));
  EXPECT_EQ(peer.pid, uv_os_getpid());
}

static void on_timer(uv_timer_t *timer) {
  EXPECT_OK(uv_timer_stop(timer));
}

SCENARIO(timers_that_count_sleep) {
  static uv_timer_t timer;
  EXPECT_OK(uv_timer_init(loop, &timer));
  faults_begin();
  TRY(xuv_timer_count_sleep(&timer, 1));
  EXPECT_OK(uv_timer_start(&timer, on_timer, 1, 1));
  AWAIT(!uv_is_active(HANDLE_OF(&timer)));
}
