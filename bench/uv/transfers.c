/* Moving bytes, with both ends on one loop. */
#include "workloads.h"

#include <unistd.h>

enum {
  BULK_SIZE = 65536,
  MOST_WRITES = 64
};

static char bytes[BULK_SIZE];
static union uv_any_handle sender;
static union uv_any_handle receiver;

static void connect_tcp(void) {
  struct sockaddr_in address;
  socklen_t size = sizeof address;
  int listener = load_none();
  int client = socket(AF_INET, SOCK_STREAM, 0);
  REQUIRE(getsockname(listener, (struct sockaddr *)&address, &size) == 0);
  REQUIRE(connect(client, (struct sockaddr *)&address, size) == 0);
  uv_tcp_init(LOOP, &sender.tcp);
  uv_tcp_init(LOOP, &receiver.tcp);
  REQUIRE(uv_tcp_open(&sender.tcp, accept(listener, NULL, NULL)) == 0);
  REQUIRE(uv_tcp_open(&receiver.tcp, client) == 0);
}

static void write_bulk(uv_write_t *write, int status) {
  uv_buf_t buffer = {bytes, BULK_SIZE};
  REQUIRE(status == 0);
  if (!bench_count(16))
    bench_finish();
  REQUIRE(uv_write(write, &sender.stream, &buffer, 1, write_bulk) == 0);
}

static void discard(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  (void)stream;
  (void)buffer;
  REQUIRE(size >= 0);
}

static _Noreturn void transfer_bulk(void) {
  static uv_write_t write;
  REQUIRE(uv_read_start(&receiver.stream, lend_buffer, discard) == 0);
  bench_start();
  write_bulk(&write, 0);
  run_loop();
}

void bench_bulk_tcp(unsigned size) {
  (void)size;
  connect_tcp();
  transfer_bulk();
}

void bench_bulk_pipe(unsigned size) {
  uv_file fds[2];
  (void)size;
  REQUIRE(uv_pipe(fds, 0, 0) == 0);
  uv_pipe_init(LOOP, &receiver.pipe, 0);
  uv_pipe_init(LOOP, &sender.pipe, 0);
  REQUIRE(uv_pipe_open(&receiver.pipe, fds[0]) == 0 && uv_pipe_open(&sender.pipe, fds[1]) == 0);
  transfer_bulk();
}

static unsigned burst;
static size_t awaited; /* bytes or datagrams of the burst that have not arrived */
static unsigned unreported;

static void write_burst(void);

static void on_small_write(uv_write_t *write, int status) {
  (void)write;
  REQUIRE(status == 0);
  unreported--;
  write_burst();
}

static void write_burst(void) {
  static uv_write_t writes[MOST_WRITES];
  uv_buf_t buffer = {bytes, MESSAGE_SIZE};
  if (awaited > 0 || unreported > 0)
    return;
  if (!bench_count(16))
    bench_finish();
  for (; unreported < burst; unreported++, awaited += MESSAGE_SIZE)
    REQUIRE(uv_write(&writes[unreported], &sender.stream, &buffer, 1, on_small_write) == 0);
}

static void on_burst_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  discard(stream, size, buffer);
  awaited -= (size_t)size;
  write_burst();
}

/* Bursts of `size` writes with Nagle's algorithm off; corked, where the library can. */
void bench_small_writes(unsigned size) {
  int (*set_cork)(uv_stream_t *, int);
  find_extension("xuv_stream_set_cork", &set_cork);
  connect_tcp();
  REQUIRE(size <= MOST_WRITES && (!set_cork || set_cork(&sender.stream, 1) == 0));
  REQUIRE(uv_read_start(&receiver.stream, lend_buffer, on_burst_read) == 0);
  burst = size;
  bench_start();
  write_burst();
  run_loop();
}

static struct sockaddr_in destination;

static void send_burst(void);

static void on_sent(uv_udp_send_t *send, int status) {
  (void)send;
  REQUIRE(status == 0);
  unreported--;
  send_burst();
}

static void send_burst(void) {
  static uv_udp_send_t sends[MOST_WRITES];
  uv_buf_t buffer = {bytes, MESSAGE_SIZE};
  if (awaited > 0 || unreported > 0)
    return;
  for (; unreported < burst; unreported++, awaited++)
    REQUIRE(uv_udp_send(&sends[unreported], &sender.udp, &buffer, 1,
                        (struct sockaddr *)&destination, on_sent) == 0);
}

static void on_datagram(uv_udp_t *udp, ssize_t size, const uv_buf_t *buffer,
                        const struct sockaddr *from, unsigned flags) {
  (void)udp;
  (void)buffer;
  (void)flags;
  if (!from)
    return;
  REQUIRE(size == MESSAGE_SIZE);
  if (!bench_count(64))
    bench_finish();
  awaited--;
  send_burst();
}

void bench_datagrams(unsigned size) {
  int length = sizeof destination;
  uv_udp_init(LOOP, &sender.udp);
  uv_udp_init(LOOP, &receiver.udp);
  uv_ip4_addr("127.0.0.1", 0, &destination);
  REQUIRE(size <= MOST_WRITES && uv_udp_bind(&sender.udp, (struct sockaddr *)&destination, 0) == 0);
  REQUIRE(uv_udp_bind(&receiver.udp, (struct sockaddr *)&destination, 0) == 0);
  REQUIRE(uv_udp_getsockname(&receiver.udp, (struct sockaddr *)&destination, &length) == 0);
  REQUIRE(uv_udp_recv_start(&receiver.udp, lend_buffer, on_datagram) == 0);
  burst = size;
  send_burst();
  run_loop();
}
