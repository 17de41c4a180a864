/* Receiving datagrams. */
#include "io/udp.h"

enum {
  DATAGRAMS_PER_EVENT = 32
};

int uv_udp_recv_start(uv_udp_t *handle, uv_alloc_cb alloc_cb, uv_udp_recv_cb recv_cb) {
  struct udp *udp = udp_of(handle);
  if (!alloc_cb || !recv_cb || handle_has(udp, UDP_COALESCING))
    return UV_EINVAL;
  uv_os_sock_t socket;
  int error = udp->recv_cb ? UV_EALREADY : udp_ensure_bound(udp, AF_INET, 0, &socket);
  if (error)
    return error;
  udp->alloc_cb = alloc_cb;
  udp->recv_cb = recv_cb;
  udp->receiver = NULL;
  udp_update_interest(udp);
  return 0;
}

int uv_udp_recv_stop(uv_udp_t *handle) {
  udp_of(handle)->recv_cb = NULL;
  udp_update_interest(udp_of(handle));
  return 0;
}

int uv_udp_using_recvmmsg(const uv_udp_t *handle) {
  return handle_has(handle, UDP_BATCHED);
}

static void report_to(struct udp *udp, const struct udp_receiver *receiver, uv_udp_recv_cb recv_cb,
                      ssize_t size, const uv_buf_t *buffer, const struct sockaddr *sender,
                      unsigned flags) {
  if (UNLIKELY(receiver))
    receiver->report(udp, recv_cb, size, buffer, sender, flags);
  else
    DISPATCH(handle_loop(udp), "udp receive", recv_cb, (uv_udp_t *)udp, size, buffer, sender,
             flags);
}

static void report(struct udp *udp, ssize_t size, const uv_buf_t *buffer,
                   const struct sockaddr *sender, unsigned flags) {
  if (udp->recv_cb)
    report_to(udp, udp->receiver, udp->recv_cb, size, buffer, sender, flags);
}

/* False if the user has no buffer, or has stopped receiving: the callback has been told. */
static bool allocate(struct udp *udp, uv_buf_t *buffer) {
  uv_udp_recv_cb recv_cb = udp->recv_cb;
  const struct udp_receiver *receiver = udp->receiver;
  *buffer = (uv_buf_t){0};
  udp->alloc_cb(&udp->handle, LARGEST_DATAGRAM, buffer);
  bool usable = buffer->base && buffer->len > 0;
  if (usable && udp->recv_cb)
    return true;
  report_to(udp, receiver, recv_cb, usable ? 0 : UV_ENOBUFS, buffer, NULL, 0);
  return false;
}

/* Fills one of the user's buffers. Returns how many datagrams came. */
static int receive_once(struct udp *udp, uv_os_sock_t socket) {
  uv_buf_t buffer;
  if (!allocate(udp, &buffer))
    return 0;
  if (UNLIKELY(udp->receiver))
    return udp->receiver->receive(udp, socket, &buffer);

  /* A buffer too small to divide takes one datagram, as it would without UV_UDP_RECVMMSG. */
  bool chunked = handle_has(udp, UDP_BATCHED) && buffer.len >= LARGEST_DATAGRAM;
  unsigned room = chunked ? (unsigned)SMALLER(buffer.len / LARGEST_DATAGRAM, DATAGRAM_BATCH) : 1;
  struct datagram datagrams[DATAGRAM_BATCH];
  struct sockaddr_storage senders[DATAGRAM_BATCH];
  uv_buf_t chunks[DATAGRAM_BATCH];
  for (size_t i = 0; i < room; i++) {
    chunks[i] =
        chunked ? uv_buf_init(buffer.base + i * LARGEST_DATAGRAM, LARGEST_DATAGRAM) : buffer;
    memset(&senders[i], 0, sizeof senders[i]);
    datagrams[i] = (struct datagram){(struct sockaddr *)&senders[i], &chunks[i], 1, 0, 0};
  }

  int count = provider_of(udp)->receive(socket, datagrams, room);
  if (count < 0) {
    report(udp, count == UV_EAGAIN ? 0 : count, &buffer, NULL, 0);
    return 0;
  }
  for (int i = 0; i < count; i++)
    report(udp, datagrams[i].size, &chunks[i], datagrams[i].address,
           datagrams[i].flags | (chunked ? UV_UDP_MMSG_CHUNK : 0));
  if (chunked)
    report(udp, 0, &buffer, NULL, UV_UDP_MMSG_FREE);
  return count;
}

/* The socket reports an error for as long as its queue has one, so it is emptied even when nobody
 * is listening. An empty callback marks its end. */
static void drain_error_queue(struct udp *udp, uv_os_sock_t socket) {
  for (int taken = 0; taken < DATAGRAMS_PER_EVENT && !handle_is_closing(udp); taken++) {
    struct sockaddr_storage peer = {0};
    struct datagram failure = {.address = (struct sockaddr *)&peer};
    uv_buf_t buffer;
    bool found = provider_of(udp)->receive_error(socket, &failure) == 0;
    if (udp->recv_cb && allocate(udp, &buffer))
      report(udp, failure.size, &buffer, found ? failure.address : NULL,
             found ? UV_UDP_LINUX_RECVERR : 0);
    if (!found)
      break;
  }
}

void udp_on_ready(uv_udp_t *handle, unsigned events) {
  struct udp *udp = udp_of(handle);
  uv_os_sock_t socket;
  if (udp_socket(udp, &socket) != 0)
    return;
  if (events & (UV_READABLE | READINESS_ERROR)) {
    for (int total = 0, count = 1; count > 0 && total < DATAGRAMS_PER_EVENT && udp->recv_cb;
         total += count)
      count = receive_once(udp, socket);
  }
  if (events & READINESS_ERROR)
    drain_error_queue(udp, socket);
  if (events & (UV_WRITABLE | READINESS_ERROR) && handle_has(udp, UDP_SEND_BLOCKED) &&
      !handle_is_closing(udp)) {
    handle_clear(udp, UDP_SEND_BLOCKED);
    udp_resume_sending(udp);
  }
}
