/* A TCP listener keeps a few AcceptEx() calls waiting. */
#include "accept_queue.h"
#include "base/memory.h"
#include "net/net.h"

enum {
  MOST_SLOTS = 16,
  ADDRESS_ROOM = sizeof(struct sockaddr_storage) + 16,
};

/* With a socket it is accepting or, once that has completed, in the queue. */
struct slot {
  struct operation accept;
  struct tcp_socket *tcp;
  SOCKET client;
  int error; /* for uv_accept() to report */
  struct list link;
  char addresses[2 * ADDRESS_ROOM];
};

struct listener {
  LPFN_ACCEPTEX accept_ex;
  int family;
  struct accept_queue queue;
  unsigned count;
  struct slot slots[];
};

static void on_accepted(struct operation *accept);
static void on_retry(uv_timer_t *retry);

static void fill(struct listener *listener, struct slot *slot) {
  SOCKET client;
  int error = socket_create(listener->family, SOCK_STREAM, &client);
  if (error) {
    accept_queue_retry_later(&listener->queue, error, on_retry);
    return;
  }
  slot->client = client;
  DWORD size;
  if (tcp_operation_begin(slot->tcp, &slot->accept, on_accepted))
    operation_issued(&slot->accept, listener->accept_ex(slot->tcp->socket, client, slot->addresses,
                                                        0, ADDRESS_ROOM, ADDRESS_ROOM, &size,
                                                        &slot->accept.overlapped));
}

static void fill_all(struct listener *listener) {
  for (unsigned i = 0; i < listener->count; i++)
    if (listener->slots[i].client == INVALID_SOCKET)
      fill(listener, &listener->slots[i]);
}

static void on_retry(uv_timer_t *retry) {
  fill_all(CONTAINER_OF(retry, struct listener, queue.retry));
}

static void discard(struct slot *slot) {
  if (slot->client != INVALID_SOCKET)
    socket_close(slot->client);
  slot->client = INVALID_SOCKET;
}

static void on_accepted(struct operation *accept) {
  struct slot *slot = CONTAINER_OF(accept, struct slot, accept);
  struct tcp_socket *tcp = slot->tcp;
  int error = tcp_socket_is_open(tcp) ? tcp_operation_status(tcp, accept) : UV_ECANCELED;
  bool has_client = !error;
  if (has_client)
    error = socket_status(setsockopt(slot->client, SOL_SOCKET, SO_UPDATE_ACCEPT_CONTEXT,
                                     (const char *)&tcp->socket, sizeof tcp->socket));
  bool client_left = error == UV_ECONNRESET || error == UV_ECONNABORTED || error == UV_ENOTCONN;
  if (has_client && !client_left) {
    slot->error = error;
    accept_queue_add(&tcp->listener->queue, &slot->link);
  } else {
    discard(slot);
    if (tcp_socket_is_open(tcp) && client_left)
      fill(tcp->listener, slot);
    else if (tcp_socket_is_open(tcp))
      accept_queue_retry_later(&tcp->listener->queue, error, on_retry);
  }
  tcp_operation_end(tcp);
}

int wintcp_accept(uv_stream_t *server, uv_stream_t *client) {
  struct tcp_socket *tcp = tcp_socket_of(server);
  struct list *link = tcp && tcp->listener ? accept_queue_take(&tcp->listener->queue) : NULL;
  if (!link)
    return UV_EAGAIN;
  struct slot *slot = CONTAINER_OF(link, struct slot, link);

  /* The socket has taken on the listener's properties, so its mode is set again. */
  int error =
      slot->error ? slot->error : transport_open_socket(client, slot->client, SOCKET_FOREIGN);
  if (!error)
    slot->client = INVALID_SOCKET;
  discard(slot);
  fill(tcp->listener, slot);
  return error;
}

/* A socket that came from another process is listening already, and may refuse to do so again. */
static int start_listening(SOCKET socket, int backlog) {
  int error = socket_ensure_bound(socket);
  if (!error)
    error = socket_status(listen(socket, backlog));
  BOOL listening = FALSE;
  int size = sizeof listening;
  if (error)
    getsockopt(socket, SOL_SOCKET, SO_ACCEPTCONN, (char *)&listening, &size);
  return listening ? 0 : error;
}

int wintcp_listen(uv_stream_t *stream, int backlog) {
  struct tcp_socket *tcp = tcp_socket_of(stream);
  int error = start_listening(tcp->socket, backlog);
  if (error || tcp->listener)
    return error;

  /* Where several processes accept, each takes one client at a time so that they share. */
  bool shared = io_route(handle_loop(stream), (HANDLE)tcp->socket, &tcp->route) == ROUTE_EVENT;
  unsigned count = shared || handle_has(stream, STREAM_SERIAL_ACCEPTS) ? 1 : MOST_SLOTS;
  struct listener *listener =
      memory_allocate_zeroed(1, sizeof *listener + count * sizeof(struct slot));
  if (!listener)
    return UV_ENOMEM;
  listener->family = socket_family(tcp->socket);
  error = listener->family < 0
              ? listener->family
              : socket_extension(tcp->socket, (GUID)WSAID_ACCEPTEX, &listener->accept_ex);
  if (error) {
    memory_free(listener);
    return error;
  }
  listener->count = count;
  accept_queue_init(&listener->queue, stream);
  for (unsigned i = 0; i < count; i++)
    listener->slots[i] = (struct slot){.tcp = tcp, .client = INVALID_SOCKET};
  tcp->listener = listener;
  fill_all(listener);
  return 0;
}

void listener_stop(struct tcp_socket *tcp) {
  struct listener *listener = tcp->listener;
  accept_queue_stop(&listener->queue);
  for (unsigned i = 0; i < listener->count; i++)
    operation_cancel(&listener->slots[i].accept, (HANDLE)tcp->socket);
}

void listener_free(struct listener *listener) {
  for (unsigned i = 0; i < listener->count; i++)
    discard(&listener->slots[i]);
  memory_free(listener);
}
