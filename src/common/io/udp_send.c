/* Sending datagrams. The first of a burst leaves at once, and the rest in batches. */
#include <limits.h>

#include "base/memory.h"
#include "io/descriptor.h"
#include "io/udp.h"

/* The address and buffers of a send that has to wait. */
struct saved_datagram {
  struct sockaddr_storage address;
  bool addressed;
  bool has_sender; /* behind the buffers */
  unsigned count;
  uv_buf_t buffers[];
};

struct send_state {
  size_t size;
  struct saved_datagram *saved; /* until the send has its result */
};

static struct send_state *state_of(const void *req) {
  return REQUEST_ROOM((const uv_udp_send_t *)req, cb);
}

/* On Unix the request itself has room for a datagram of a few buffers. */
#define SAVED_OFFSET (offsetof(uv_udp_send_t, cb) + sizeof(void *) + sizeof(struct send_state))

static struct saved_datagram *saved_inline(void *req) {
  return (struct saved_datagram *)((char *)req + SAVED_OFFSET);
}

static struct udp_sender *sender_of(struct saved_datagram *saved) {
  return saved->has_sender ? (struct udp_sender *)(saved->buffers + saved->count) : NULL;
}

static int save(uv_udp_send_t *req, const struct datagram *datagram,
                const struct udp_sender *sender) {
  size_t size = sizeof(struct saved_datagram) + datagram->count * sizeof(uv_buf_t) +
                (sender ? sender->size : 0);
  bool fits =
      SAVED_OFFSET + size <= sizeof *req && SAVED_OFFSET % _Alignof(struct saved_datagram) == 0;
  struct saved_datagram *saved = fits ? saved_inline(req) : memory_allocate(size);
  if (!saved)
    return UV_ENOMEM;
  saved->addressed = datagram->address != NULL;
  if (datagram->address)
    memcpy(&saved->address, datagram->address, datagram_address_size(datagram->address));
  saved->count = datagram->count;
  memcpy(saved->buffers, datagram->buffers, datagram->count * sizeof(uv_buf_t));
  saved->has_sender = sender != NULL;
  if (sender)
    memcpy(saved->buffers + saved->count, sender, sender->size);
  state_of(req)->saved = saved;
  return 0;
}

static struct sockaddr *address_of(struct saved_datagram *saved) {
  return saved->addressed ? (struct sockaddr *)&saved->address : NULL;
}

static void settle(struct udp *udp, int status) {
  struct request *request = udp->sends.unsent;
  if (state_of(request)->saved != saved_inline(request))
    memory_free(state_of(request)->saved);
  request_queue_settle(&udp->sends, status);
}

static void describe(const uv_req_t *any, struct description *description) {
  const uv_udp_send_t *req = (const uv_udp_send_t *)any;
  bool is_waiting = request_of(any)->status == RESULT_PENDING;
  descriptor_describe(description, req->handle,
                      is_waiting ? address_of(state_of(req)->saved) : NULL);
  description->callback = (any_function)req->cb;
}

static int send_now(struct udp *udp, uv_os_sock_t socket, const struct datagram *datagrams,
                    unsigned count, struct udp_sender *sender) {
  return UNLIKELY(sender) ? sender->send(sender, udp, socket, datagrams)
                          : provider_of(udp)->send(socket, datagrams, count);
}

static void flush(struct udp *udp) {
  uv_os_sock_t socket;
  while (udp->sends.unsent && !handle_has(udp, UDP_SEND_BLOCKED) && !udp_socket(udp, &socket)) {
    struct datagram batch[DATAGRAM_BATCH];
    unsigned count = 0;
    struct request *next = udp->sends.unsent;
    struct udp_sender *sender = sender_of(state_of(next)->saved);
    do {
      struct saved_datagram *saved = state_of(next)->saved;
      batch[count++] = (struct datagram){address_of(saved), saved->buffers, saved->count, 0, 0};
      next = next->next;
    } while (next && count < DATAGRAM_BATCH && !sender && !state_of(next)->saved->has_sender);
    int sent = send_now(udp, socket, batch, count, sender);
    if (sent == UV_EAGAIN)
      handle_set(udp, UDP_SEND_BLOCKED);
    else if (sent < 0)
      settle(udp, sent);
    for (; sent > 0 && udp->sends.unsent; sent--)
      settle(udp, 0);
  }
}

static void report_sends(struct udp *udp) {
  struct loop *loop = handle_loop(udp);
  struct request *next = request_queue_take_settled(&udp->sends);
  handle_set(udp, UDP_REPORTING);
  for (struct request *request = next; request; request = next) {
    uv_udp_send_t *req = (uv_udp_send_t *)request;
    next = request->next;
    udp->send_queue_size -= state_of(req)->size;
    udp->send_queue_count--;
    request_finish(loop, request);
    if (req->cb)
      DISPATCH(loop, "udp send", req->cb, req, request->status);
  }
  handle_clear(udp, UDP_REPORTING);
}

void udp_resume_sending(struct udp *udp) {
  flush(udp);
  report_sends(udp);
  handle_set_to(udp, UDP_BACKLOGGED, udp->sends.first != NULL);
  udp_update_interest(udp);
}

static void run_deferred(struct deferred *deferred) {
  udp_resume_sending(CONTAINER_OF(deferred, struct udp, deferred));
}

void udp_finish_close(uv_handle_t *handle) {
  struct udp *udp = udp_of((uv_udp_t *)handle);
  while (udp->sends.unsent)
    settle(udp, UV_ECANCELED);
  report_sends(udp);
}

static int check_destination(const struct udp *udp, const struct sockaddr *address) {
  if (handle_has(udp, UDP_CONNECTED) == (address != NULL))
    return address ? UV_EISCONN : UV_EDESTADDRREQ;
  return address && datagram_address_size(address) == 0 ? UV_EINVAL : 0;
}

int udp_prepare_send(struct udp *udp, const struct datagram *datagram, uv_os_sock_t *socket) {
  int error = check_destination(udp, datagram->address);
  if (error)
    return error;
  if (datagram->count == 0 || datagram->count > INT_MAX / sizeof(uv_buf_t))
    return UV_EINVAL;
  return datagram->address ? udp_ensure_bound(udp, datagram->address->sa_family, 0, socket)
                           : udp_socket(udp, socket);
}

int udp_send_by(uv_udp_send_t *req, uv_udp_t *handle, const struct datagram *datagram,
                struct udp_sender *sender, uv_udp_send_cb send_cb) {
  struct udp *udp = udp_of(handle);
  struct loop *loop = handle_loop(udp);
  struct request *request = request_of((uv_req_t *)req);
  uv_os_sock_t socket;
  int error = request_check(loop, req);
  if (!error)
    error = udp_prepare_send(udp, datagram, &socket);
  if (error)
    return error;

  bool first = udp->send_queue_count == 0 && !handle_has(udp, UDP_REPORTING);
  int sent = first ? send_now(udp, socket, datagram, 1, sender) : UV_EAGAIN;
  if (sent == UV_EAGAIN && save(req, datagram, sender) != 0)
    return UV_ENOMEM;
  state_of(req)->size = buffers_size(datagram->buffers, datagram->count);
  loop->describers[UV_UDP_SEND] = describe;
  request_start(loop, request, UV_UDP_SEND);
  req->handle = handle;
  req->cb = send_cb;
  udp->send_queue_size += state_of(req)->size;
  udp->send_queue_count++;
  request_queue_add(&udp->sends, request);
  if (sent == UV_EAGAIN)
    handle_set(udp, UDP_BACKLOGGED);
  else
    request_queue_settle(&udp->sends, SMALLER(sent, 0));
  handle_start(udp);
  deferred_queue(&loop->pending, &udp->deferred, run_deferred);
  return 0;
}

int uv_udp_send(uv_udp_send_t *req, uv_udp_t *handle, const uv_buf_t bufs[], unsigned int nbufs,
                const struct sockaddr *addr, uv_udp_send_cb send_cb) {
  struct datagram datagram = {(struct sockaddr *)addr, (uv_buf_t *)bufs, nbufs, 0, 0};
  return udp_send_by(req, handle, &datagram, NULL, send_cb);
}

int uv_udp_try_send(uv_udp_t *handle, const uv_buf_t bufs[], unsigned int nbufs,
                    const struct sockaddr *addr) {
  struct datagram datagram = {(struct sockaddr *)addr, (uv_buf_t *)bufs, nbufs, 0, 0};
  uv_os_sock_t socket;
  int error = udp_prepare_send(udp_of(handle), &datagram, &socket);
  if (error)
    return error;
  int sent =
      handle->send_queue_count > 0 ? UV_EAGAIN : provider_of(handle)->send(socket, &datagram, 1);
  return sent < 0 ? sent : (int)buffers_size(bufs, nbufs);
}

int uv_udp_try_send2(uv_udp_t *handle, unsigned int count, uv_buf_t *bufs[], unsigned int nbufs[],
                     struct sockaddr *addrs[], unsigned int flags) {
  uv_os_sock_t socket;
  if (count == 0 || count > INT_MAX || flags != 0)
    return UV_EINVAL;
  if (handle->send_queue_count > 0)
    return UV_EAGAIN;
  if (udp_socket(udp_of(handle), &socket) != 0)
    return UV_EINVAL;

  unsigned total = 0;
  while (total < count) {
    struct datagram batch[DATAGRAM_BATCH];
    unsigned size = 0;
    for (unsigned i = total; i < count && size < DATAGRAM_BATCH; i++) {
      struct sockaddr *address = addrs[i] && addrs[i]->sa_family != AF_UNSPEC ? addrs[i] : NULL;
      if (address && datagram_address_size(address) == 0)
        break;
      batch[size++] = (struct datagram){address, bufs[i], nbufs[i], 0, 0};
    }
    int sent = size > 0 ? provider_of(handle)->send(socket, batch, size) : UV_EINVAL;
    if (sent < 0)
      return total > 0 ? (int)total : sent;
    total += (unsigned)sent;
  }
  return (int)total;
}

size_t uv_udp_get_send_queue_size(const uv_udp_t *handle) {
  return handle->send_queue_size;
}

size_t uv_udp_get_send_queue_count(const uv_udp_t *handle) {
  return handle->send_queue_count;
}
