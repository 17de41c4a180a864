/* What simulated TCP and UDP sockets share: their life, options, names and readiness. */
#include "sim/socket.h"

#include "io/udp.h"

enum {
  USUAL_BUFFER = 128 * 1024,
  SMALLEST_BUFFER = 1024,
  LARGEST_BUFFER = 16 * 1024 * 1024,
};

/* Life */

int socket_make(int family, int type, struct socket **made) {
  struct socket *socket = memory_allocate_zeroed(1, sizeof *socket);
  int error = socket ? socket_register(socket) : UV_ENOMEM;
  if (error) {
    memory_free(socket);
    return error;
  }
  struct list *lists[] = {&socket->link,   &socket->ready,      &socket->inbox,
                          &socket->groups, &socket->tcp.outbox, &socket->tcp.backlog};
  for (size_t i = 0; i < COUNT_OF(lists); i++)
    list_init(lists[i]);
  socket->family = family;
  socket->type = type;
  socket->local.ip = ip_any(family);
  socket->send_buffer = socket->receive_buffer = USUAL_BUFFER;
  socket->tcp.connect_result = RESULT_PENDING;
  socket->tcp.keepalive = (struct socket_keepalive){.idle = 7200, .interval = 75, .probes = 9};
  *made = socket;
  return 0;
}

int socket_join(struct socket *socket, xuv_host_t *host) {
  if (host->state != HOST_UP)
    return UV_ENETDOWN;
  if (!event_open(host->world, &socket->event,
                  socket->type == SOCK_STREAM ? connection_fire : simulated_udp_fire))
    return UV_ENOMEM;
  socket->host = host;
  socket->serial = host->sockets_made++;
  list_append(&host->sockets, &socket->link);
  return 0;
}

int socket_adopt(uv_handle_t *handle, uv_os_sock_t number, struct socket **adopted) {
  struct socket *socket = socket_numbered(number);
  if (!socket || socket->host)
    return UV_ENOTSUP;
  int error = socket_join(socket, host_of(handle_loop(handle)));
  if (!error) {
    socket->handle = handle;
    *adopted = socket;
  }
  return error;
}

static void disconnect(struct socket *socket) {
  connection_forget(socket);
  socket_release_port(socket);
  list_remove(&socket->ready);
  blocks_free(&socket->inbox);
  socket->inbox_size = 0;
}

void socket_destroy(struct socket *socket) {
  disconnect(socket);
  blocks_free(&socket->groups);
  list_remove(&socket->link);
  list_remove(&socket->tcp.backlog);
  if (socket->host)
    event_close(socket->host->world, &socket->event);
  socket_unregister(socket);
  memory_free(socket);
}

void sockets_lose_power(xuv_host_t *host) {
  for (struct list *node = host->sockets.next, *next; node != &host->sockets; node = next) {
    struct socket *socket = CONTAINER_OF(node, struct socket, link);
    next = node->next;
    if (!socket->handle) {
      socket_destroy(socket);
      continue;
    }
    disconnect(socket);
    socket->tcp.state = TCP_BROKEN;
    event_set(host->world, &socket->event, NEVER);
  }
  connections_reschedule(host->world);
}

/* Readiness */

static bool is_ready(const struct socket *socket) {
  return socket->type == SOCK_STREAM ? simulated_tcp_is_ready(socket)
                                     : simulated_udp_events(socket) != 0;
}

void socket_update(struct socket *socket) {
  xuv_host_t *host = socket->host;
  if (!socket->handle || host->state != HOST_UP || !is_ready(socket)) {
    list_remove(&socket->ready);
    return;
  }
  if (!list_is_empty(&socket->ready))
    return;
  if (!list_is_empty(&host->ready) && world_chance(host->world, CERTAIN / 2))
    list_prepend(&host->ready, &socket->ready);
  else
    list_append(&host->ready, &socket->ready);
  host_wake(host);
}

/* Events are level-triggered, so a socket stays in the list until a call uses up its last one. */
unsigned sockets_deliver(struct loop *loop) {
  xuv_host_t *host = host_of(loop);
  unsigned count = 0;
  struct list batch;
  list_move(&host->ready, &batch);
  for (struct list *node; (node = list_take(&batch)); count++) {
    struct socket *socket = CONTAINER_OF(node, struct socket, ready);
    list_append(&host->ready, node);
    if (socket->type == SOCK_STREAM)
      simulated_tcp_report(socket);
    else
      udp_on_ready((uv_udp_t *)socket->handle, simulated_udp_events(socket));
  }
  return count;
}

/* The provider */

static int create(int family, int type, uv_os_sock_t *created) {
  struct socket *socket;
  int error = family == AF_INET || family == AF_INET6 ? socket_make(family, type, &socket)
                                                      : UV_EAFNOSUPPORT;
  if (!error)
    *created = socket->number;
  return error;
}

static void close_unused(uv_os_sock_t number) {
  socket_destroy(socket_numbered(number));
}

static size_t buffer_size(int wanted) {
  return (size_t)SMALLER(LARGER(wanted, SMALLEST_BUFFER), LARGEST_BUFFER);
}

static int set_option(uv_os_sock_t number, enum socket_option option, int value) {
  struct socket *socket = socket_numbered(number);
  if (!socket)
    return UV_ENOTSUP;
  switch (option) {
  case SOCKET_SEND_BUFFER:
    socket->send_buffer = buffer_size(value);
    socket_update(socket);
    return 0;
  case SOCKET_RECEIVE_BUFFER:
    socket->receive_buffer = buffer_size(value);
    connection_made_room(socket);
    return 0;
  case SOCKET_RESET_ON_CLOSE: socket->resets_on_close = value; return 0;
  case SOCKET_IPV6_ONLY:
    if (socket->holds_port)
      return UV_EINVAL;
    socket->is_ipv6_only = value;
    return 0;
  case SOCKET_SHARE_ADDRESS: socket->shares_address = value; return 0;
  case SOCKET_BALANCE_PORT: socket->balances_port = value; return 0;
  case SOCKET_BROADCAST: socket->may_broadcast = value; return 0;
  case SOCKET_MULTICAST_HOPS: socket->has_zero_multicast_hops = value == 0; return 0;
  case SOCKET_MULTICAST_LOOP: socket->skips_own_multicast = !value; return 0;
  /* There is no Nagle's algorithm, no TIME_WAIT, no router and no error queue. */
  case SOCKET_NO_DELAY:
  case SOCKET_REBIND:
  case SOCKET_HOPS:
  case SOCKET_ERROR_QUEUE: return 0;
  default: return UV_ENOTSUP;
  }
}

static int get_option(uv_os_sock_t number, enum socket_option option, int *value) {
  const struct socket *socket = socket_numbered(number);
  if (option != SOCKET_SEND_BUFFER && option != SOCKET_RECEIVE_BUFFER)
    return UV_ENOTSUP;
  *value = (int)(option == SOCKET_SEND_BUFFER ? socket->send_buffer : socket->receive_buffer);
  return 0;
}

static int bind_socket(uv_os_sock_t number, const struct sockaddr *address) {
  struct socket *socket = socket_numbered(number);
  struct endpoint local;
  if (address->sa_family != socket->family || socket->holds_port || socket->has_peer)
    return UV_EINVAL;
  (void)endpoint_read(address, &local);
  bool is_own = host_at(socket->host, &local.ip) == socket->host ||
                (socket->type == SOCK_DGRAM && ip_is_group(&local.ip));
  return is_own ? socket_take_port(socket, local) : UV_EADDRNOTAVAIL;
}

static int get_name(uv_os_sock_t number, bool of_peer, struct sockaddr *address, int *size) {
  const struct socket *socket = socket_numbered(number);
  if (!address || !size || *size < 0)
    return UV_EINVAL;
  if (of_peer && !socket_is_connected(socket))
    return UV_ENOTCONN;
  const struct endpoint *own = socket->has_peer ? &socket->source : &socket->local;
  union socket_address whole;
  int length = (int)endpoint_write(of_peer ? &socket->peer : own, socket->family, &whole);
  memcpy(address, &whole, (size_t)SMALLER(length, *size));
  *size = length;
  return 0;
}

static struct provider provider = {
    .create = create,
    .close = close_unused,
    .set = set_option,
    .get = get_option,
    .bind = bind_socket,
    .name = get_name,
};

int sockets_set_up(void) {
  simulated_tcp_fill(&provider);
  simulated_udp_fill(&provider);
  return socket_table_set_up();
}

const struct provider *sockets_provider(void) {
  return &provider;
}
