/* Sends ten datagrams in one call, marked as able to take congestion signals. The receiver gets as
 * many at a time as the system allows, and answers from the address that they were sent to. */

#include "../example.h"

#include <xuv.h>

enum {
  PACKET_SIZE = 1200,
  PACKETS = 10
};

static int packets;

static void on_packets(uv_udp_t *server, ssize_t size, const uv_buf_t *buffer,
                       const struct sockaddr *peer, const xuv_udp_info_t *info, unsigned flags) {
  (void)flags;
  must((int)size, "cannot receive");
  for (ssize_t at = 0; at < size; at += info->segment_size, packets++)
    putchar(buffer->base[at]);
  if (size > 0 && packets == PACKETS) {
    uv_buf_t answer = uv_buf_init("got all", 7);
    printf("\nECN mark %u\n", info->tos & XUV_ECN_MASK);
    MUST(xuv_udp_try_send(server, &answer, 1, peer, &(xuv_udp_info_t){.local = info->local}));
    uv_close((uv_handle_t *)server, NULL);
  }
}

static void on_answer(uv_udp_t *client, ssize_t size, const uv_buf_t *buffer,
                      const struct sockaddr *peer, unsigned flags) {
  (void)peer, (void)flags;
  if (must((int)size, "no answer") > 0) {
    printf("%.*s\n", (int)size, buffer->base);
    uv_close((uv_handle_t *)client, NULL);
  }
}

int main(void) {
  static char bytes[PACKETS * PACKET_SIZE];
  uv_loop_t *loop = uv_default_loop();
  uv_udp_t server;
  uv_udp_t client;
  uv_udp_send_t send;
  struct sockaddr_in address;
  MUST(uv_ip4_addr("127.0.0.1", 0, &address));
  MUST(uv_udp_init(loop, &server));
  MUST(uv_udp_bind(&server, (struct sockaddr *)&address, 0));
  MUST(uv_udp_getsockname(&server, (struct sockaddr *)&address, &(int){sizeof address}));
  MUST(xuv_udp_recv_start(&server, lend_buffer, on_packets, XUV_UDP_COALESCE));

  for (size_t i = 0; i < PACKETS; i++)
    bytes[i * PACKET_SIZE] = (char)('0' + i);
  uv_buf_t run = uv_buf_init(bytes, sizeof bytes);
  xuv_udp_info_t info = {.tos = XUV_ECN_ECT0, .segment_size = PACKET_SIZE};
  MUST(uv_udp_init(loop, &client));
  MUST(uv_udp_connect(&client, (struct sockaddr *)&address));
  MUST(uv_udp_recv_start(&client, lend_buffer, on_answer));
  MUST(xuv_udp_send(&send, &client, &run, 1, NULL, &info, NULL));
  uv_run(loop, UV_RUN_DEFAULT);
  return MUST(uv_loop_close(loop));
}
