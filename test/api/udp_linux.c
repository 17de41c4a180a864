/* UDP on Linux: receiving in batches, and the error queue, and sockets that fill up. */
#include <fcntl.h>
#include <unistd.h>

#include "network.h"

enum {
  CHUNK = 65536
};

static uv_udp_t sender, receiver;
static uv_udp_send_t sending;
static char space[4 * CHUNK];
static unsigned lent_size;
static int buffers_out;

static void lend(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  (void)handle, (void)suggested;
  *buffer = uv_buf_init(space, lent_size);
  buffers_out++;
}

static void note_batch(uv_udp_t *udp, ssize_t size, const uv_buf_t *buffer,
                       const struct sockaddr *from, unsigned flags) {
  if (flags & UV_UDP_MMSG_CHUNK) {
    note("%.*s@%d", (int)size, buffer->base, (int)(buffer->base - space) / CHUNK);
    return;
  }
  EXPECT(buffer->base == space);
  buffers_out--;
  if (flags & UV_UDP_MMSG_FREE) {
    EXPECT(size == 0 && !from);
    note("free");
  } else {
    note_receive(udp, size, buffer, from, flags);
  }
}

/* Sends each letter as a datagram. */
static void receive_batches(uv_loop_t *loop, unsigned size, const char *letters,
                            uv_udp_recv_cb cb) {
  lent_size = size;
  udp_bound(loop, &sender);
  EXPECT_OK(uv_udp_init_ex(loop, &receiver, AF_INET | UV_UDP_RECVMMSG));
  EXPECT(uv_udp_using_recvmmsg(&receiver));
  EXPECT_OK(uv_udp_bind(&receiver, loopback(0), 0));
  for (; *letters; letters++) {
    uv_buf_t letter = uv_buf_init((char *)letters, 1);
    EXPECT_EQ(uv_udp_try_send(&sender, &letter, 1, loopback(udp_port(&receiver))), 1);
  }
  EXPECT_OK(uv_udp_recv_start(&receiver, lend, cb));
}

TEST(a_batch_fills_a_chunk_for_each_datagram_and_then_frees_the_buffer) {
  receive_batches(loop, sizeof space, "abcdef", note_batch);
  AWAIT_NOTES(loop, "a@0 b@1 c@2 d@3 free e@0 f@1 free");
  EXPECT_EQ(buffers_out, 0);
  close_all(loop);
}

static void stop_in_batch(uv_udp_t *udp, ssize_t size, const uv_buf_t *buffer,
                          const struct sockaddr *from, unsigned flags) {
  note_batch(udp, size, buffer, from, flags);
  EXPECT_OK(uv_udp_recv_stop(udp));
}

TEST(stopping_in_a_batch_ends_its_datagrams) {
  receive_batches(loop, sizeof space, "abc", stop_in_batch);
  EXPECT_EQ(uv_run(loop, UV_RUN_DEFAULT), 0);
  EXPECT(strstr(notes(), "a@0") && !strstr(notes(), "b@"));
  close_all(loop);
}

TEST(a_buffer_smaller_than_a_chunk_still_receives) {
  DIFFERS("recvmmsg-small-buffer");
  receive_batches(loop, 2000, "z", note_batch);
  EXPECT_LE(run_for(loop, 20), 4);
  EXPECT(strchr(notes(), 'z'));
  EXPECT_EQ(buffers_out, 0);
  close_all(loop);
}

TEST(a_long_queue_of_sends_goes_out_in_order) {
  static uv_udp_send_t requests[50];
  char expected[1024] = "";
  size_t length = 0;
  int port = udp_bound(loop, &receiver);
  udp_bound(loop, &sender);
  for (size_t i = 0; i < COUNT_OF(requests); i++) {
    space[i] = (char)('A' + i);
    uv_buf_t letter = uv_buf_init(&space[i], 1);
    EXPECT_OK(uv_udp_send(&requests[i], &sender, &letter, 1, loopback(port), NULL));
    length +=
        (size_t)snprintf(expected + length, sizeof expected - length, " receive:%c", space[i]);
  }
  EXPECT_OK(uv_udp_recv_start(&receiver, lend_buffer, note_receive));
  AWAIT_NOTES(loop, expected + 1);
  close_all(loop);
}

/* Sends to a port that was ours a moment ago. */
static void provoke_refusal(uv_loop_t *loop, unsigned flags, uv_udp_recv_cb cb) {
  EXPECT_OK(uv_udp_init(loop, &sender));
  EXPECT_OK(uv_udp_bind(&sender, loopback(0), flags));
  int port = udp_bound(loop, &receiver);
  CLOSE(&receiver, NULL);
  EXPECT_OK(uv_udp_recv_start(&sender, lend_buffer, cb));
  EXPECT_EQ(uv_udp_try_send(&sender, text_buffer("x"), 1, loopback(port)), 1);
}

TEST(a_refusal_is_not_reported_by_default) {
  provoke_refusal(loop, 0, note_receive);
  settle(loop);
  EXPECT_NOTES("");
  close_all(loop);
}

static void note_error(uv_udp_t *udp, ssize_t size, const uv_buf_t *buffer,
                       const struct sockaddr *from, unsigned flags) {
  (void)udp, (void)buffer, (void)from;
  if (size != 0)
    note("%s%s", status_name(size), flags & UV_UDP_LINUX_RECVERR ? ":queued" : "");
}

TEST(recverr_reports_a_refusal_and_drains_the_queue) {
  DIFFERS("recverr-code");
  provoke_refusal(loop, UV_UDP_LINUX_RECVERR, note_error);
  EXPECT_LE(run_for(loop, 20), 5);
  EXPECT_NOTES("ECONNREFUSED ECONNREFUSED:queued");
  close_all(loop);
}

static void stop_and_send(uv_udp_t *udp, ssize_t size, const uv_buf_t *buffer,
                          const struct sockaddr *from, unsigned flags) {
  note_receive(udp, size, buffer, from, flags);
  EXPECT_OK(uv_udp_recv_stop(udp));
  EXPECT_OK(uv_udp_send(&sending, udp, text_buffer("x"), 1, loopback(udp_port(udp)), note_send));
}

TEST(an_error_callback_may_stop_receiving_and_send) {
  DIFFERS("recverr-stop");
  provoke_refusal(loop, UV_UDP_LINUX_RECVERR, stop_and_send);
  EXPECT_LE(run_for(loop, 20), 5);
  EXPECT_NOTES("receive:ECONNREFUSED send:ok");
  close_all(loop);
}

TEST(a_send_never_waits_though_another_made_the_socket_blocking) {
  DIFFERS("udp-never-blocks");
  int ends[2], sent;
  uv_buf_t text = *text_buffer("x");
  EXPECT_OK(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends));
  EXPECT_OK(uv_udp_init(loop, &sender));
  EXPECT_OK(uv_udp_open(&sender, ends[0]));
  EXPECT_OK(fcntl(ends[0], F_SETFL, 0));
  while ((sent = uv_udp_try_send(&sender, &text, 1, NULL)) > 0)
    continue;
  EXPECT_ERROR(sent, UV_EAGAIN);
  EXPECT_ERROR(uv_udp_try_send2(&sender, 2, (uv_buf_t *[]){&text, &text}, (unsigned[]){1, 1},
                                (struct sockaddr *[]){NULL, NULL}, 0),
               UV_EAGAIN);
  close_all(loop);
  EXPECT_OK(close(ends[1]));
}
