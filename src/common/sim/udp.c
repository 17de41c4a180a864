/* Simulated UDP. Each copy of a datagram that is under way is an event. */
#include "io/udp.h"

#include "seam/datagram_info.h"
#include "sim/socket.h"

enum {
  LARGEST_IP4_PAYLOAD = 65507,
  LARGEST_IP6_PAYLOAD = 65527,
  PACKET_OVERHEAD = 64, /* in a receive buffer, so that empty datagrams fill it too */
  LOOPBACK_INDEX = 1,
  NETWORK_INDEX = 2,
};

struct packet {
  struct list link; /* in the world's list, and then in an inbox */
  struct event event;
  xuv_host_t *from, *to;
  struct endpoint source, destination;
  bool is_refusal; /* ICMP's "port unreachable" */
  unsigned tos;
  uint64_t stored_at; /* by the world's clock */
  size_t size;
  char bytes[];
};

struct membership {
  struct list link;
  struct ip group, source; /* the source may be the wildcard */
};

static struct socket *socket_of(const uv_udp_t *udp) {
  return socket_numbered(udp_of(udp)->simulated);
}

unsigned simulated_udp_events(const struct socket *socket) {
  unsigned events = socket->inbox_size > 0 || socket->error ? UV_READABLE : 0;
  if (socket->full_until <= socket->host->world->now)
    events |= UV_WRITABLE;
  return events & socket->wanted;
}

void simulated_udp_fire(struct event *event) {
  socket_update(CONTAINER_OF(event, struct socket, event));
}

/* Arriving */

static bool has_room(struct socket *socket, const struct packet *packet) {
  bool fits = socket->inbox_size < socket->receive_buffer;
  journal_note(packet->to, fits ? "datagram" : "datagram overflow", &packet->source, packet->bytes,
               packet->size);
  return fits;
}

static void store(struct socket *socket, struct packet *packet) {
  packet->stored_at = socket->host->world->now;
  list_append(&socket->inbox, &packet->link);
  socket->inbox_size += packet->size + PACKET_OVERHEAD;
  socket_update(socket);
}

static bool is_member(const struct socket *socket, const struct packet *packet) {
  LIST_EACH(node, &socket->groups) {
    const struct membership *member = CONTAINER_OF(node, struct membership, link);
    if (ip_equals(&member->group, &packet->destination.ip) &&
        (ip_is_any(&member->source) || ip_equals(&member->source, &packet->source.ip)))
      return true;
  }
  return ip_is_broadcast(&packet->destination.ip);
}

/* Without memory it is lost. */
static void store_copy(struct socket *socket, void *context) {
  const struct packet *packet = context;
  if (!is_member(socket, packet) || !has_room(socket, packet))
    return;
  struct packet *copy = memory_allocate(sizeof *copy + packet->size);
  if (copy)
    store(socket, memcpy(copy, packet, sizeof *copy + packet->size));
}

static void send_refusal(struct packet *packet) {
  struct packet sent = *packet;
  packet->is_refusal = true;
  packet->from = sent.to;
  packet->to = sent.from;
  packet->source = sent.destination;
  packet->destination = sent.source;
  event_set(sent.to->world, &packet->event, route_send(sent.to, sent.from, 0));
}

static void arrive(struct event *event) {
  struct packet *packet = CONTAINER_OF(event, struct packet, event);
  xuv_host_t *host = packet->to;
  struct socket *socket = NULL;
  if (route_drops(packet->from, host)) {
    journal_note(host, "datagram lost", &packet->source, NULL, packet->size);
  } else if (ip_is_group(&packet->destination.ip)) {
    sockets_visit_receivers(host, SOCK_DGRAM, &packet->source, &packet->destination, store_copy,
                            packet);
  } else {
    socket = socket_find_receiver(host, SOCK_DGRAM, &packet->source, &packet->destination);
    if (!socket && !packet->is_refusal) {
      send_refusal(packet);
      return;
    }
  }
  list_remove(&packet->link);
  event_close(host->world, event);
  if (socket && !packet->is_refusal && has_room(socket, packet)) {
    store(socket, packet);
    return;
  }
  if (socket && packet->is_refusal && socket->has_peer) {
    socket->error = UV_ECONNREFUSED;
    socket_update(socket);
  }
  memory_free(packet);
}

/* Sending */

/* `header` is a packet with no bytes yet. */
static int send_packet(const struct packet *header, const struct datagram *datagram) {
  xuv_world_t *world = header->from->world;
  const struct link *link = &route_between(header->from, header->to)->link;
  struct packet *packet = memory_allocate(sizeof *packet + header->size);
  if (packet)
    *packet = *header;
  if (!packet || !event_open(world, &packet->event, arrive)) {
    memory_free(packet);
    return UV_ENOMEM;
  }
  char *end = packet->bytes;
  for (unsigned i = 0; i < datagram->count; end += datagram->buffers[i++].len)
    if (datagram->buffers[i].len > 0)
      memcpy(end, datagram->buffers[i].base, datagram->buffers[i].len);
  uint64_t arrival = route_send(packet->from, packet->to, packet->size);
  if (world_chance(world, link->reordering)) {
    uint64_t longest = 4 * (link->latency + link->jitter) + NS_PER_MS;
    arrival = saturating_add(arrival, 1 + xuv_world_random(world, longest));
  }
  list_append(&world->datagrams, &packet->link);
  event_set(world, &packet->event, arrival);
  return 0;
}

/* The send buffer holds what the link has not yet carried. */
static int send_to_host(struct socket *socket, const struct packet *header,
                        const struct datagram *datagram) {
  xuv_world_t *world = socket->host->world;
  const struct route *route = route_between(header->from, header->to);
  int error = send_packet(header, datagram);
  if (!error && world_chance(world, route->link.duplication))
    (void)send_packet(header, datagram);
  uint64_t buffered = link_time(&route->link, socket->send_buffer);
  if (route->free_at > saturating_add(host_now(socket->host), buffered)) {
    socket->full_until = LARGER(socket->full_until, route->free_at - buffered);
    event_set(world, &socket->event, socket->full_until);
    socket_update(socket);
  }
  return error;
}

static int send_to_group(struct socket *socket, struct packet *header,
                         const struct datagram *datagram) {
  const xuv_world_t *world = socket->host->world;
  bool is_multicast = ip_is_multicast(&header->destination.ip);
  bool is_local_only =
      ip_is_loopback(&header->source.ip) || (is_multicast && socket->has_zero_multicast_hops);
  int error = is_multicast || socket->may_broadcast ? 0 : UV_EACCES;
  for (unsigned i = 0; i < world->host_count && !error; i++) {
    header->to = world->hosts[i];
    if (header->to == socket->host ? !is_multicast || !socket->skips_own_multicast : !is_local_only)
      error = send_to_host(socket, header, datagram);
  }
  return error;
}

static int take_error(struct socket *socket) {
  int error = socket->error;
  socket->error = 0;
  socket_update(socket);
  return error;
}

static int choose_source(const struct socket *socket, const xuv_udp_info_t *info,
                         struct ip *source) {
  struct endpoint local;
  (void)endpoint_read(&info->local.any, &local);
  if (ip_is_any(&local.ip))
    return 0;
  *source = local.ip;
  return host_at(socket->host, source) == socket->host ? 0 : UV_EADDRNOTAVAIL;
}

/* `info` may be NULL. */
static int send_one(struct socket *socket, const struct datagram *datagram,
                    const xuv_udp_info_t *info) {
  struct packet header = {.from = socket->host,
                          .source = socket->source,
                          .destination = socket->peer,
                          .tos = info ? info->tos : 0,
                          .size = buffers_size(datagram->buffers, datagram->count)};
  int error = socket->has_peer ? 0 : UV_EDESTADDRREQ;
  if (socket->host->state != HOST_UP)
    return UV_ENETDOWN;
  if (datagram->address)
    error = socket_route(socket, datagram->address, &header.source, &header.destination);
  if (!error && info)
    error = choose_source(socket, info, &header.source.ip);
  if (error || header.destination.port == 0)
    return error ? error : UV_EINVAL;
  if (header.size > (ip_is_4(&header.source.ip) ? LARGEST_IP4_PAYLOAD : LARGEST_IP6_PAYLOAD))
    return UV_EMSGSIZE;
  if (socket->full_until > host_now(socket->host))
    return UV_EAGAIN;
  if (ip_is_group(&header.destination.ip))
    return send_to_group(socket, &header, datagram);
  header.to = host_at(socket->host, &header.destination.ip);
  return header.to ? send_to_host(socket, &header, datagram) : 0;
}

/* The provider */

static int send_datagrams(uv_os_sock_t number, const struct datagram *datagrams, unsigned count) {
  struct socket *socket = socket_numbered(number);
  int error = socket->error ? take_error(socket) : 0;
  unsigned sent = 0;
  while (!error && sent < count && !(error = send_one(socket, &datagrams[sent], NULL)))
    sent++;
  return sent > 0 ? (int)sent : error;
}

static int receive_datagrams(uv_os_sock_t number, struct datagram *datagrams, unsigned count) {
  struct socket *socket = socket_numbered(number);
  if (socket->error)
    return take_error(socket);
  unsigned taken = 0;
  for (; taken < count && socket->inbox_size > 0; taken++) {
    struct packet *packet = CONTAINER_OF(list_take(&socket->inbox), struct packet, link);
    struct datagram *datagram = &datagrams[taken];
    size_t size = SMALLER(packet->size, datagram->buffers->len);
    memcpy(datagram->buffers->base, packet->bytes, size);
    (void)endpoint_write(&packet->source, socket->family, (void *)datagram->address);
    datagram->size = (ssize_t)size;
    datagram->flags = size < packet->size ? UV_UDP_PARTIAL : 0;
    socket->inbox_size -= packet->size + PACKET_OVERHEAD;
    memory_free(packet);
  }
  socket_update(socket);
  return taken > 0 ? (int)taken : UV_EAGAIN;
}

static int enable_info(uv_os_sock_t number, unsigned flags) {
  socket_numbered(number)->wants_timestamps = flags & XUV_UDP_TIMESTAMP;
  return 0;
}

static int receive_with_info(uv_os_sock_t number, struct datagram *datagram, xuv_udp_info_t *info) {
  struct socket *socket = socket_numbered(number);
  if (socket->inbox_size > 0) {
    const struct packet *packet = CONTAINER_OF(socket->inbox.next, struct packet, link);
    struct sockaddr_storage local = {0};
    (void)endpoint_write(&(struct endpoint){.ip = packet->destination.ip}, socket->family,
                         (void *)&local);
    memcpy(&info->local, &local, sizeof info->local);
    info->interface_index = packet->from == packet->to ? LOOPBACK_INDEX : NETWORK_INDEX;
    info->tos = packet->tos;
    if (socket->wants_timestamps)
      info->timestamp = packet->stored_at;
  }
  return receive_datagrams(number, datagram, 1);
}

/* So each datagram of a run meets the link's faults by itself. */
static bool can_segment(uv_os_sock_t number) {
  (void)number;
  return false;
}

static int send_with_info(uv_os_sock_t number, const struct datagram *datagram,
                          const xuv_udp_info_t *info) {
  struct socket *socket = socket_numbered(number);
  int error = socket->error ? take_error(socket) : send_one(socket, datagram, info);
  return error ? error : 1;
}

static int receive_error(uv_os_sock_t number, struct datagram *datagram) {
  (void)number, (void)datagram;
  return UV_EAGAIN;
}

static int set_peer(uv_os_sock_t number, const struct sockaddr *address) {
  struct socket *socket = socket_numbered(number);
  int error = address ? socket_route(socket, address, &socket->source, &socket->peer) : 0;
  socket->has_peer = address && !error;
  return error;
}

static int set_membership(uv_os_sock_t number, const struct socket_membership *given, bool join) {
  struct socket *socket = socket_numbered(number);
  struct endpoint group, source;
  (void)endpoint_read(&given->group.any, &group);
  (void)endpoint_read(&given->source.any, &source);
  if (!ip_is_multicast(&group.ip))
    return UV_EINVAL;
  LIST_EACH(node, &socket->groups) {
    struct membership *member = CONTAINER_OF(node, struct membership, link);
    if (!ip_equals(&member->group, &group.ip) || !ip_equals(&member->source, &source.ip))
      continue;
    if (join)
      return UV_EADDRINUSE;
    list_remove(node);
    memory_free(member);
    return 0;
  }
  struct membership *member = join ? memory_allocate(sizeof *member) : NULL;
  if (!member)
    return join ? UV_ENOMEM : UV_EADDRNOTAVAIL;
  *member = (struct membership){.group = group.ip, .source = source.ip};
  list_append(&socket->groups, &member->link);
  return 0;
}

/* A host has one interface to the others. */
static int set_multicast_interface(uv_os_sock_t number, const union socket_address *address) {
  xuv_host_t *host = socket_numbered(number)->host;
  struct endpoint local;
  (void)endpoint_read(&address->any, &local);
  return host_at(host, &local.ip) == host ? 0 : UV_EADDRNOTAVAIL;
}

static void init_udp(uv_udp_t *udp) {
  provider_of_system()->init_udp(udp); /* for the fields that programs read */
  handle_set(udp, UDP_SIMULATED);
  udp_of(udp)->simulated = 0;
}

static int open_udp(uv_udp_t *udp, uv_os_sock_t number, enum socket_origin origin) {
  struct socket *socket;
  (void)origin;
  int error = socket_adopt((uv_handle_t *)udp, number, &socket);
  if (!error)
    udp_of(udp)->simulated = number;
  return error;
}

static void watch_udp(uv_udp_t *udp, unsigned events) {
  struct socket *socket = socket_of(udp);
  if (socket) {
    socket->wanted = events;
    socket_update(socket);
  }
}

static void close_udp(uv_udp_t *udp) {
  if (socket_of(udp))
    socket_destroy(socket_of(udp));
  udp_of(udp)->simulated = 0;
}

void simulated_udp_fill(struct provider *provider) {
  static const struct datagram_info_calls info_calls = {enable_info, receive_with_info, can_segment,
                                                        send_with_info};
  provider->datagram_info = &info_calls;
  provider->set_membership = set_membership;
  provider->set_multicast_interface = set_multicast_interface;
  provider->init_udp = init_udp;
  provider->open_udp = open_udp;
  provider->watch_udp = watch_udp;
  provider->close_udp = close_udp;
  provider->set_peer = set_peer;
  provider->send = send_datagrams;
  provider->receive = receive_datagrams;
  provider->receive_error = receive_error;
}
