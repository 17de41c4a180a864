/* Which socket has a port, and which one a packet is for. */
#include "sim/socket.h"

enum {
  FIRST_EPHEMERAL = 32768,
  EPHEMERAL_PORTS = 32768,
};

static size_t hash_of(int type, uint16_t port) {
  return (size_t)port << 1 | (type == SOCK_STREAM);
}

/* NULL for another port that shares the bucket. */
static struct socket *holder_at(struct list *node, size_t hash) {
  struct socket *socket = CONTAINER_OF(node, struct socket, port.link);
  return socket->port.hash == hash ? socket : NULL;
}

/* Whether a socket that is bound to `bound` is at `ip`. */
static bool covers(const struct socket *socket, const struct ip *bound, const struct ip *ip) {
  if (!ip_is_any(bound))
    return ip_equals(bound, ip);
  return ip_is_4(bound) ? ip_is_4(ip) : !ip_is_4(ip) || !socket->is_ipv6_only;
}

static bool may_share(const struct socket *socket, const struct socket *holder) {
  if (socket->balances_port && holder->balances_port)
    return true;
  return socket->type == SOCK_STREAM ? holder->tcp.state != TCP_LISTENING
                                     : socket->shares_address && holder->shares_address;
}

bool socket_port_conflicts(const struct socket *socket, const struct endpoint *local) {
  size_t hash = hash_of(socket->type, local->port);
  LIST_EACH(node, table_bucket(&socket->host->ports, hash)) {
    const struct socket *holder = holder_at(node, hash);
    if (holder && holder != socket && !may_share(socket, holder) &&
        (covers(holder, &holder->local.ip, &local->ip) ||
         covers(socket, &local->ip, &holder->local.ip)))
      return true;
  }
  return false;
}

static bool is_held(const xuv_host_t *host, size_t hash) {
  LIST_EACH(node, table_bucket(&host->ports, hash))
    if (holder_at(node, hash))
      return true;
  return false;
}

static uint16_t find_free_port(const struct socket *socket) {
  uint64_t start = xuv_world_random(socket->host->world, EPHEMERAL_PORTS);
  for (uint64_t i = start; i < start + EPHEMERAL_PORTS; i++) {
    uint16_t port = (uint16_t)(FIRST_EPHEMERAL + i % EPHEMERAL_PORTS);
    if (!is_held(socket->host, hash_of(socket->type, port)))
      return port;
  }
  return 0;
}

int socket_take_port(struct socket *socket, struct endpoint local) {
  if (socket->host->state != HOST_UP)
    return UV_ENETDOWN;
  if (local.port == 0)
    local.port = find_free_port(socket);
  if (local.port == 0 || socket_port_conflicts(socket, &local))
    return UV_EADDRINUSE;
  socket->local = local;
  socket->holds_port = true;
  table_insert(&socket->host->ports, &socket->port, hash_of(socket->type, local.port));
  return 0;
}

int socket_ensure_port(struct socket *socket) {
  return socket->holds_port ? 0 : socket_take_port(socket, socket->local);
}

void socket_release_port(struct socket *socket) {
  if (socket->holds_port)
    table_remove(&socket->host->ports, &socket->port);
  socket->holds_port = false;
}

int socket_route(struct socket *socket, const struct sockaddr *address, struct endpoint *source,
                 struct endpoint *destination) {
  xuv_host_t *host = socket->host;
  if (!endpoint_read(address, destination) ||
      (socket->family == AF_INET && address->sa_family != AF_INET))
    return UV_EAFNOSUPPORT;
  int family = ip_family(&destination->ip);
  if (ip_is_any(&destination->ip))
    destination->ip = ip_loopback(family);
  source->ip = socket->local.ip;
  if (ip_is_any(&source->ip) || ip_is_group(&source->ip)) {
    const struct ip *own = family == AF_INET ? &host->ip4 : &host->ip6;
    source->ip = ip_is_loopback(&destination->ip) ? ip_loopback(family) : *own;
  }
  if (ip_is_any(&source->ip) || ip_family(&source->ip) != family ||
      (family == AF_INET && socket->is_ipv6_only))
    return UV_ENETUNREACH;
  if (ip_is_loopback(&source->ip) && !ip_is_group(&destination->ip) &&
      host_at(host, &destination->ip) != host)
    return UV_EINVAL;
  int error = socket_ensure_port(socket);
  source->port = socket->local.port;
  return error == UV_EADDRINUSE ? UV_EADDRNOTAVAIL : error;
}

void sockets_visit_receivers(xuv_host_t *host, int type, const struct endpoint *source,
                             const struct endpoint *destination,
                             void (*visit)(struct socket *socket, void *context), void *context) {
  size_t hash = hash_of(type, destination->port);
  LIST_EACH(node, table_bucket(&host->ports, hash)) {
    struct socket *holder = holder_at(node, hash);
    if (!holder || !covers(holder, &holder->local.ip, &destination->ip))
      continue;
    if (type == SOCK_STREAM ? holder->tcp.state == TCP_LISTENING
                            : !holder->has_peer || endpoint_equals(&holder->peer, source))
      visit(holder, context);
  }
}

struct search {
  uint16_t source_port;
  struct socket *best;
  uint64_t rank;
};

/* The closest match wins. Among equals it is the last bound, or one picked by the sender's port. */
static void consider(struct socket *socket, void *context) {
  struct search *search = context;
  uint64_t closeness = socket->has_peer * 2 + !ip_is_any(&socket->local.ip);
  uint64_t tiebreak =
      socket->balances_port ? scramble(socket->serial << 16 | search->source_port) : 0;
  uint64_t rank = closeness << 62 | tiebreak >> 2;
  if (rank >= search->rank) {
    search->best = socket;
    search->rank = rank;
  }
}

struct socket *socket_find_receiver(xuv_host_t *host, int type, const struct endpoint *source,
                                    const struct endpoint *destination) {
  struct search search = {.source_port = source->port};
  sockets_visit_receivers(host, type, source, destination, consider, &search);
  return search.best;
}
