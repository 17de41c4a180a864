/* Bursts of QUIC-sized datagrams, with both ends on one loop. Each library uses its fastest calls:
 * libuv sendmmsg() and recvmmsg(), and xuv segmentation and coalescing. */
#include "workloads.h"

#include "../../include/xuv/udp.h"

enum {
  PACKET_SIZE = 1200,
  MOST_PACKETS = 54,
  RECEIVE_BATCH = 20
};

static uv_udp_t sender, receiver;
static char bytes[MOST_PACKETS * PACKET_SIZE];
static unsigned burst, awaited;
static __typeof__(xuv_udp_try_send) *try_send_run;

static void send_singly(void) {
  static uv_buf_t packets[MOST_PACKETS], *lists[MOST_PACKETS];
  static unsigned counts[MOST_PACKETS];
  static struct sockaddr connected, *peers[MOST_PACKETS];
  for (size_t i = 0; i < burst; i++) {
    packets[i] = uv_buf_init(bytes + i * PACKET_SIZE, PACKET_SIZE);
    lists[i] = &packets[i];
    counts[i] = 1;
    peers[i] = &connected;
  }
  for (unsigned sent = 0; sent < burst;) {
    int count = uv_udp_try_send2(&sender, burst - sent, lists + sent, counts, peers, 0);
    REQUIRE(count > 0);
    sent += (unsigned)count;
  }
}

static void send_burst(void) {
  uv_buf_t run = uv_buf_init(bytes, burst * PACKET_SIZE);
  xuv_udp_info_t info = {.tos = XUV_ECN_ECT0, .segment_size = PACKET_SIZE};
  awaited = burst;
  if (try_send_run)
    REQUIRE(try_send_run(&sender, &run, 1, NULL, &info) == (int)run.len);
  else
    send_singly();
}

static void count_packet(void) {
  if (!bench_count(1024))
    bench_finish();
  if (--awaited == 0)
    send_burst();
}

static void on_packet(uv_udp_t *udp, ssize_t size, const uv_buf_t *buffer,
                      const struct sockaddr *from, unsigned flags) {
  (void)udp, (void)buffer, (void)flags;
  REQUIRE(size == (from ? PACKET_SIZE : 0));
  if (from)
    count_packet();
}

static void on_run(uv_udp_t *udp, ssize_t size, const uv_buf_t *buffer, const struct sockaddr *from,
                   const xuv_udp_info_t *info, unsigned flags) {
  (void)udp, (void)buffer, (void)from, (void)flags;
  REQUIRE(size == 0 || (size > 0 && info->segment_size == PACKET_SIZE));
  for (; size > 0; size -= PACKET_SIZE)
    count_packet();
}

static void lend_batch(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  static char room[RECEIVE_BATCH << 16];
  (void)handle, (void)suggested;
  *buffer = uv_buf_init(room, sizeof room);
}

void bench_packets(unsigned size) {
  __typeof__(xuv_udp_recv_start) *start_runs;
  struct sockaddr_in address;
  find_extension("xuv_udp_try_send", &try_send_run);
  find_extension("xuv_udp_recv_start", &start_runs);
  uv_ip4_addr("127.0.0.1", 0, &address);
  REQUIRE(size <= MOST_PACKETS && uv_udp_init(LOOP, &sender) == 0);
  REQUIRE(uv_udp_init_ex(LOOP, &receiver, AF_INET | UV_UDP_RECVMMSG) == 0);
  REQUIRE(uv_udp_bind(&receiver, (struct sockaddr *)&address, 0) == 0);
  REQUIRE(uv_udp_getsockname(&receiver, (struct sockaddr *)&address, &(int){sizeof address}) == 0);
  REQUIRE(uv_udp_connect(&sender, (struct sockaddr *)&address) == 0);
  REQUIRE((start_runs ? start_runs(&receiver, lend_batch, on_run, XUV_UDP_COALESCE)
                      : uv_udp_recv_start(&receiver, lend_batch, on_packet)) == 0);
  burst = size;
  send_burst();
  run_loop();
}
