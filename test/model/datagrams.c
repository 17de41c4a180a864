/* UDP: datagrams keep their bounds and their order, and each send is called back once, in order.
 * A datagram's size follows from its number. The peer is a bare socket; where programs are
 * compared it is a local one, whose datagrams arrive before the send returns. */
#include <unistd.h>

#include "model.h"

enum {
  IN_FLIGHT = 8 /* few enough that no socket drops one */
};

struct udp {
  struct subject subject;
  int peer;
  bool receiving;
  bool in_send_callback;
  unsigned sent, peer_got; /* datagrams on the way out */
  unsigned peer_sent, got; /* and in */
  unsigned sends_made, sends_ended;
};

struct send {
  uv_udp_send_t req;
  unsigned number;
};

static uv_buf_t datagram(unsigned number) {
  return uv_buf_init(bytes_at(number), number * 7 % 31);
}

static bool is_datagram(const char *bytes, ssize_t size, unsigned number) {
  return (size_t)size == datagram(number).len && bytes_match(bytes, (size_t)size, number);
}

static void peer_drain(struct udp *udp) {
  char bytes[64];
  for (ssize_t size; (size = recv(udp->peer, bytes, sizeof bytes, MSG_DONTWAIT)) >= 0;)
    REQUIRE(udp->peer_got < udp->sent && is_datagram(bytes, size, udp->peer_got++));
}

static void on_alloc(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  static char room[64];
  (void)suggested;
  REQUIRE(((struct udp *)handle)->receiving);
  *buffer = uv_buf_init(room, sizeof room);
}

static void on_receive(uv_udp_t *handle, ssize_t size, const uv_buf_t *buffer,
                       const struct sockaddr *sender, unsigned flags) {
  struct udp *udp = (struct udp *)handle;
  callback_begin(PHASE_POLL);
  note(&udp->subject, "<- received %zd from %s", size, sender ? "the peer" : "nobody");
  REQUIRE(udp->receiving && !udp->subject.closing && flags == 0);
  if (sender)
    REQUIRE(udp->got < udp->peer_sent && is_datagram(buffer->base, size, udp->got++));
  else
    REQUIRE(size == 0);
  callback_end(&udp->subject);
}

static void on_send(uv_udp_send_t *req, int status) {
  struct udp *udp = (struct udp *)req->handle;
  struct send *send = (struct send *)req;
  callback_begin(PHASE_ANY);
  note(&udp->subject, "<- send %u ended with %d", send->number, status);
  REQUIRE(send->number == udp->sends_ended++);
  REQUIRE(status == 0 || (status == UV_ECANCELED && udp->subject.closing));
  free(send);
  request_end(&udp->subject);
  udp->in_send_callback = true;
  callback_end(&udp->subject);
  udp->in_send_callback = false;
}

static void make_loopback_pair(int pair[2]) {
  struct sockaddr_in addresses[2];
  for (int i = 0; i < 2; i++) {
    socklen_t size = sizeof addresses[i];
    uv_ip4_addr("127.0.0.1", 0, &addresses[i]);
    pair[i] = socket(AF_INET, SOCK_DGRAM, 0);
    REQUIRE(bind(pair[i], (struct sockaddr *)&addresses[i], size) == 0);
    REQUIRE(getsockname(pair[i], (struct sockaddr *)&addresses[i], &size) == 0);
  }
  for (int i = 0; i < 2; i++)
    REQUIRE(connect(pair[i], (struct sockaddr *)&addresses[!i], sizeof addresses[i]) == 0);
}

static void open_udp(struct subject *subject) {
  int pair[2];
  if (program.profile->nondeterministic)
    make_loopback_pair(pair);
  else
    REQUIRE(socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) == 0);
  REQUIRE(uv_udp_init(program.loop, &subject->as.udp) == 0);
  REQUIRE(uv_udp_open(&subject->as.udp, pair[0]) == 0);
  ((struct udp *)subject)->peer = pair[1];
}

static void send_one(struct udp *udp, bool only_try) {
  uv_udp_t *handle = &udp->subject.as.udp;
  uv_buf_t buffer = datagram(udp->sent);
  if (only_try) {
    int result = uv_udp_try_send(handle, &buffer, 1, NULL);
    note(&udp->subject, "try: %d", result);
    REQUIRE(result == (udp->subject.requests > 0 ? UV_EAGAIN : (int)buffer.len));
    udp->sent += result >= 0;
    return;
  }
  if (udp->in_send_callback && !program.profile->nondeterministic)
    return; /* libuv would hold it until the next poll, and xuv does not */
  struct send *send = malloc(sizeof *send);
  REQUIRE(send);
  send->number = udp->sends_made++;
  note(&udp->subject, "send %u", send->number);
  REQUIRE(uv_udp_send(&send->req, handle, &buffer, 1, NULL, on_send) == 0);
  udp->sent++;
  request_begin(&udp->subject);
}

static void set_receiving(struct udp *udp, bool on) {
  uv_udp_t *handle = &udp->subject.as.udp;
  int result = on ? uv_udp_recv_start(handle, on_alloc, on_receive) : uv_udp_recv_stop(handle);
  note(&udp->subject, "%s receiving: %d", on ? "start" : "stop", result);
  REQUIRE(result == (on && udp->receiving ? UV_EALREADY : 0));
  udp->receiving = on;
}

static void act(struct subject *subject) {
  struct udp *udp = (struct udp *)subject;
  unsigned choice = pick(12);
  peer_drain(udp);
  note(subject, "active %d, peer has %u", uv_is_active(&subject->as.handle), udp->peer_got);
  if (choice < 3) {
    set_receiving(udp, choice < 2);
  } else if (choice < 8 && udp->sent - udp->peer_got < IN_FLIGHT) {
    send_one(udp, choice == 3);
  } else if (udp->peer_sent - udp->got < IN_FLIGHT) {
    uv_buf_t buffer = datagram(udp->peer_sent++);
    note(subject, "peer sends %zu", buffer.len);
    REQUIRE(send(udp->peer, buffer.base, buffer.len, MSG_DONTWAIT) == (ssize_t)buffer.len);
  }
}

static void verify(struct subject *subject) {
  REQUIRE(uv_udp_get_send_queue_count(&subject->as.udp) == subject->requests);
  REQUIRE(uv_is_active(&subject->as.handle) || !((struct udp *)subject)->receiving);
}

static bool drain(struct subject *subject) {
  struct udp *udp = (struct udp *)subject;
  peer_drain(udp);
  return udp->peer_got == udp->sent && (!udp->receiving || udp->got == udp->peer_sent);
}

static void closed(struct subject *subject) {
  peer_drain((struct udp *)subject);
  close(((struct udp *)subject)->peer);
}

const struct kind udp_kind = {"udp",          sizeof(struct udp), open_udp, act, .verify = verify,
                              .drain = drain, .closed = closed};
