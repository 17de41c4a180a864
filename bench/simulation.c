/* The speed of a simulated world, in processor time. It has no peer on libuv, so it is built with
 * xuv itself, and fails if a figure misses its target. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <xuv.h>

#define REQUIRE(condition) ((condition) ? (void)0 : (puts("failed: " #condition), exit(2)))
#define DAY (UINT64_C(86400) * 1000000000)

enum {
  HOSTS = 3,
  MESSAGES = 2000000,
  MESSAGE_SIZE = 64,
  PORT = 7
};

static struct node {
  uv_tcp_t listener, outgoing, incoming;
  uv_connect_t connect;
  uv_udp_t udp;
  uv_timer_t timer;
  struct sockaddr_in next; /* the hosts form a ring */
} nodes[HOSTS];

static char bytes[MESSAGE_SIZE];
static uv_buf_t message;
static long received;
static bool passes_on;

static void lend(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  (void)handle, (void)suggested;
  *buffer = message;
}

static void send_datagram(struct node *node) {
  REQUIRE(uv_udp_try_send(&node->udp, &message, 1, (struct sockaddr *)&node->next) == MESSAGE_SIZE);
}

static void send_bytes(struct node *node) {
  REQUIRE(uv_try_write((uv_stream_t *)&node->outgoing, &message, 1) == MESSAGE_SIZE);
}

static void on_datagram(uv_udp_t *udp, ssize_t size, const uv_buf_t *buffer,
                        const struct sockaddr *sender, unsigned flags) {
  (void)buffer, (void)sender, (void)flags;
  if (size > 0 && ++received < MESSAGES && passes_on)
    send_datagram(udp->data);
}

static void on_bytes(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  (void)buffer;
  if (size > 0 && ++received < MESSAGES)
    send_bytes(stream->data);
}

static void on_connection(uv_stream_t *listener, int status) {
  struct node *node = listener->data;
  REQUIRE(status == 0 && uv_accept(listener, (uv_stream_t *)&node->incoming) == 0);
  REQUIRE(uv_read_start((uv_stream_t *)&node->incoming, lend, on_bytes) == 0);
}

static void on_heartbeat(uv_timer_t *timer) {
  send_datagram(timer->data);
}

static void start(xuv_host_t *host, void *data) {
  struct node *node = data;
  uv_loop_t *loop = xuv_host_loop(host);
  struct sockaddr_in any;
  node->listener.data = node->incoming.data = node->udp.data = node->timer.data = node;
  REQUIRE(!(uv_tcp_init(loop, &node->listener) || uv_tcp_init(loop, &node->outgoing) ||
            uv_tcp_init(loop, &node->incoming) || uv_udp_init(loop, &node->udp) ||
            uv_timer_init(loop, &node->timer) || uv_ip4_addr("0.0.0.0", PORT, &any)));
  REQUIRE(!(uv_tcp_bind(&node->listener, (struct sockaddr *)&any, 0) ||
            uv_listen((uv_stream_t *)&node->listener, 1, on_connection) ||
            uv_tcp_connect(&node->connect, &node->outgoing, (struct sockaddr *)&node->next, NULL)));
  REQUIRE(!(uv_udp_bind(&node->udp, (struct sockaddr *)&any, 0) ||
            uv_udp_recv_start(&node->udp, lend, on_datagram)));
}

static double seconds_to_run(xuv_world_t *world, uint64_t duration) {
  clock_t began = clock();
  received = 0;
  REQUIRE(xuv_world_run(world, duration) >= 0);
  return (double)(clock() - began) / CLOCKS_PER_SEC;
}

/* One message is under way at a time, so each costs a whole iteration of a loop. */
static bool measure_messages(xuv_world_t *world, const char *title, void (*begin)(struct node *)) {
  passes_on = true;
  begin(nodes);
  double rate = MESSAGES / seconds_to_run(world, XUV_FOREVER) / 1e6;
  REQUIRE(received == MESSAGES);
  printf("%s: %.2f million messages a second (target: 1)\n", title, rate);
  return rate >= 1;
}

static bool measure_day(xuv_world_t *world) {
  passes_on = false;
  for (int i = 0; i < HOSTS; i++)
    REQUIRE(uv_timer_start(&nodes[i].timer, on_heartbeat, 0, 1000) == 0);
  double seconds = seconds_to_run(world, DAY);
  REQUIRE(received == HOSTS * 86400L);
  printf("A day of heartbeats, one a second from each host: %.2f s (target: 1)\n", seconds);
  return seconds < 1;
}

int main(void) {
  static const char *const addresses[HOSTS] = {"10.0.0.1", "10.0.0.2", "10.0.0.3"};
  static const char *const names[HOSTS] = {"a", "b", "c"};
  xuv_world_t *world;
  message = uv_buf_init(bytes, sizeof bytes);
  REQUIRE(xuv_world_create(&world, 1) == 0);
  for (int i = 0; i < HOSTS; i++) {
    xuv_host_options_t options = {.name = names[i], .start_cb = start, .data = &nodes[i]};
    REQUIRE(uv_ip4_addr(addresses[(i + 1) % HOSTS], PORT, &nodes[i].next) == 0);
    REQUIRE(xuv_host_create(world, NULL, &options) == 0);
  }
  REQUIRE(xuv_world_run(world, XUV_FOREVER) == XUV_WORLD_STUCK);
  bool is_met = measure_messages(world, "TCP", send_bytes);
  is_met &= measure_messages(world, "UDP", send_datagram);
  is_met &= measure_day(world);
  REQUIRE(xuv_world_destroy(world) == 0);
  return !is_met;
}
