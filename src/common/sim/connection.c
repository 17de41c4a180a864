/* Between the two ends of a TCP connection. Each end has one event, for the arrival of whatever it
 * has to send next. A segment stays with its sender until it has arrived and found room, so a
 * partition or a slow reader fills the sender's buffer. The limits and times are Linux's. */
#include "sim/socket.h"

#define FIRST_RETRY (200 * NS_PER_MS)
#define LONGEST_RETRY (120 * NS_PER_SECOND)

enum {
  MOST_RETRIES = 15,
  MOST_SYN_RETRIES = 6,
};

static uint64_t now_of(const struct socket *socket) {
  return socket->host->world->now;
}

static void fire_at(struct socket *socket, uint64_t time) {
  event_set(socket->host->world, &socket->event, time);
}

static uint64_t reply_time(const struct socket *socket) {
  return route_send(socket->tcp.remote, socket->host, 0);
}

static struct segment *next_segment(const struct connection *tcp) {
  return list_is_empty(&tcp->outbox) ? NULL : CONTAINER_OF(tcp->outbox.next, struct segment, link);
}

static bool has_output(const struct connection *tcp) {
  return next_segment(tcp) || tcp->ending == ENDING_FIN || tcp->ending == ENDING_RESET;
}

/* Probes that would be answered change nothing, and would keep a quiet world from ending. */
static uint64_t probe_time(const struct socket *socket) {
  const struct connection *tcp = &socket->tcp;
  const struct route *route = route_between(socket->host, tcp->remote);
  bool is_reachable = tcp->peer && !route->is_cut && route->link.loss < CERTAIN;
  if (!tcp->keeps_alive || (is_reachable && tcp->probes == 0))
    return NEVER;
  if (tcp->probes > 0)
    return saturating_add(tcp->probed_at, tcp->keepalive.interval * NS_PER_SECOND);
  uint64_t idle = tcp->keepalive.idle * NS_PER_SECOND;
  return saturating_add(now_of(socket), idle - (now_of(socket) - tcp->heard_at) % idle);
}

void connection_schedule(struct socket *socket) {
  const struct connection *tcp = &socket->tcp;
  if (tcp->state != TCP_OPEN)
    return;
  uint64_t due = next_segment(tcp) ? next_segment(tcp)->arrival : tcp->ending_arrival;
  if (!has_output(tcp))
    fire_at(socket, probe_time(socket));
  else
    fire_at(socket, tcp->is_stalled ? NEVER : LARGER(due, tcp->not_before));
}

void connection_made_room(struct socket *socket) {
  struct socket *peer = socket->tcp.peer;
  if (!peer || !peer->tcp.is_stalled || socket->inbox_size >= socket->receive_buffer)
    return;
  peer->tcp.is_stalled = false;
  peer->tcp.not_before = reply_time(peer);
  connection_schedule(peer);
}

static void drop_output(struct connection *tcp) {
  blocks_free(&tcp->outbox);
  tcp->outbox_size = 0;
  tcp->is_stalled = false;
}

void connection_forget(struct socket *socket) {
  struct socket *peer = socket->tcp.peer;
  drop_output(&socket->tcp);
  socket->tcp.peer = NULL;
  if (peer) {
    peer->tcp.peer = NULL;
    peer->tcp.is_stalled = false;
    connection_schedule(peer);
  }
}

/* Breaking */

static void establish(struct socket *socket) {
  if (socket->tcp.state != TCP_ANSWERED)
    return;
  socket->tcp.state = TCP_OPEN;
  socket->tcp.connect_result = 0;
  socket->tcp.losses = 0;
  socket->tcp.heard_at = now_of(socket);
  connection_schedule(socket);
  socket_update(socket);
}

static void break_now(struct socket *socket, int error) {
  struct connection *tcp = &socket->tcp;
  journal_note(socket->host, error == UV_ETIMEDOUT ? "tcp timed out" : "tcp reset", &socket->peer,
               NULL, 0);
  if (tcp->is_closed) {
    socket_destroy(socket);
    return;
  }
  if (error == UV_ECONNREFUSED || tcp->state == TCP_CONNECTING) {
    tcp->state = TCP_UNUSED;
    tcp->connect_result = error;
    socket->has_peer = false;
  } else {
    tcp->state = TCP_BROKEN;
    tcp->has_just_broken = true;
    socket->error = tcp->has_fin && error == UV_ECONNRESET ? UV_EPIPE : error;
  }
  connection_forget(socket);
  fire_at(socket, NEVER);
  socket_update(socket);
}

/* No socket of the other host takes what `socket` has just sent. */
static void answer_with_reset(struct socket *socket, int error) {
  socket->tcp.state = TCP_RESETTING;
  socket->tcp.reset_error = error;
  fire_at(socket, reply_time(socket));
}

void connections_reset(xuv_host_t *host, const xuv_host_t *remote) {
  for (struct list *node = host->sockets.next, *next; node != &host->sockets; node = next) {
    struct socket *socket = CONTAINER_OF(node, struct socket, link);
    next = node->next;
    if (socket->tcp.remote != remote)
      continue;
    establish(socket);
    if (socket->tcp.state == TCP_OPEN)
      break_now(socket, UV_ECONNRESET);
  }
}

void connections_reschedule(xuv_world_t *world) {
  for (unsigned i = 0; i < world->host_count; i++)
    LIST_EACH(node, &world->hosts[i]->sockets)
      connection_schedule(CONTAINER_OF(node, struct socket, link));
}

/* Connecting */

void connection_send_syn(struct socket *socket) {
  struct connection *tcp = &socket->tcp;
  tcp->state = TCP_CONNECTING;
  tcp->losses = 0;
  tcp->remote = host_at(socket->host, &socket->peer.ip);
  journal_note(socket->host, "tcp call", &socket->peer, NULL, 0);
  fire_at(socket, tcp->remote ? route_send(socket->host, tcp->remote, 0) : host_now(socket->host));
}

/* Without memory the SYN is dropped, as when the backlog is full. */
static bool admit(struct socket *listener, struct socket *caller) {
  struct socket *client;
  if (listener->tcp.backlog_size > listener->tcp.backlog_limit + listener->tcp.has_offered ||
      socket_make(listener->family, SOCK_STREAM, &client) != 0)
    return false;
  if (socket_join(client, listener->host) != 0) {
    socket_destroy(client);
    return false;
  }
  client->has_peer = true;
  client->local = client->source = caller->peer;
  client->peer = caller->source;
  client->send_buffer = listener->send_buffer;
  client->receive_buffer = listener->receive_buffer;
  client->tcp.keepalive = listener->tcp.keepalive;
  client->tcp.keeps_alive = listener->tcp.keeps_alive;
  client->tcp.state = TCP_OPEN;
  client->tcp.remote = caller->host;
  client->tcp.heard_at = now_of(client);
  client->tcp.peer = caller;
  caller->tcp.peer = client;
  list_append(&listener->tcp.backlog, &client->tcp.backlog);
  listener->tcp.backlog_size++;
  socket_update(listener);
  return true;
}

static void receive_syn(struct socket *socket) {
  struct connection *tcp = &socket->tcp;
  xuv_host_t *remote = tcp->remote = host_at(socket->host, &socket->peer.ip);
  if (remote && !route_drops(socket->host, remote) && !route_drops(remote, socket->host)) {
    struct socket *listener =
        socket_find_receiver(remote, SOCK_STREAM, &socket->source, &socket->peer);
    if (!listener) {
      answer_with_reset(socket, UV_ECONNREFUSED);
      return;
    }
    if (admit(listener, socket)) {
      tcp->state = TCP_ANSWERED;
      fire_at(socket, reply_time(socket));
      return;
    }
  }
  journal_note(socket->host, "tcp lost", &socket->peer, NULL, 0);
  fire_at(socket, saturating_add(now_of(socket), NS_PER_SECOND << tcp->losses++));
}

/* Sending */

static void retry(struct socket *socket) {
  struct connection *tcp = &socket->tcp;
  journal_note(socket->host, "tcp lost", &socket->peer, NULL, 0);
  if (tcp->ending == ENDING_RESET) { /* which is sent only once */
    socket_destroy(socket);
    return;
  }
  if (has_output(tcp)) {
    uint64_t delay = SMALLER(FIRST_RETRY << tcp->losses, LONGEST_RETRY);
    tcp->not_before = saturating_add(now_of(socket), delay);
    tcp->losses++;
  } else {
    tcp->probed_at = now_of(socket);
    tcp->probes++;
  }
  connection_schedule(socket);
}

static void move_segment(struct socket *socket, struct socket *peer) {
  struct segment *segment = next_segment(&socket->tcp);
  socket->tcp.is_stalled = peer->inbox_size >= peer->receive_buffer;
  if (socket->tcp.is_stalled)
    return;
  journal_note(peer->host, "tcp data", &peer->peer, segment->bytes, segment->size);
  list_remove(&segment->link);
  list_append(&peer->inbox, &segment->link);
  socket->tcp.outbox_size -= segment->size;
  peer->inbox_size += segment->size;
}

static void arrive(struct socket *socket, struct socket *peer) {
  struct connection *tcp = &socket->tcp;
  establish(peer);
  peer->tcp.heard_at = now_of(socket);
  peer->tcp.probes = 0;
  if (tcp->ending == ENDING_RESET) {
    tcp->ending = ENDING_ARRIVED;
    break_now(peer, UV_ECONNRESET);
    return;
  }
  if (next_segment(tcp)) {
    move_segment(socket, peer);
  } else if (tcp->ending == ENDING_FIN) {
    journal_note(peer->host, "tcp end", &peer->peer, NULL, 0);
    tcp->ending = ENDING_ARRIVED;
    peer->tcp.has_fin = true;
  }
  socket_update(peer);
}

static void transmit(struct socket *socket) {
  struct connection *tcp = &socket->tcp;
  if (has_output(tcp) ? tcp->losses > MOST_RETRIES : tcp->probes >= tcp->keepalive.probes) {
    break_now(socket, UV_ETIMEDOUT);
    return;
  }
  if (route_drops(socket->host, tcp->remote)) {
    retry(socket);
    return;
  }
  tcp->losses = tcp->probes = 0;
  tcp->heard_at = now_of(socket);
  if (tcp->peer && tcp->peer->tcp.is_closed && next_segment(tcp))
    socket_destroy(tcp->peer);
  if (tcp->peer) {
    arrive(socket, tcp->peer);
  } else if (tcp->has_fin && tcp->ending == ENDING_FIN && !next_segment(tcp)) {
    tcp->ending = ENDING_ARRIVED; /* the peer closed first */
  } else {
    answer_with_reset(socket, UV_ECONNRESET);
    return;
  }
  if (tcp->is_closed && tcp->ending == ENDING_ARRIVED) {
    socket_destroy(socket);
    return;
  }
  connection_schedule(socket);
  socket_update(socket);
}

void connection_fire(struct event *event) {
  struct socket *socket = CONTAINER_OF(event, struct socket, event);
  switch (socket->tcp.state) {
  case TCP_CONNECTING:
    if (socket->tcp.losses > MOST_SYN_RETRIES)
      break_now(socket, UV_ETIMEDOUT);
    else
      receive_syn(socket);
    break;
  case TCP_ANSWERED: establish(socket); break;
  case TCP_RESETTING: break_now(socket, socket->tcp.reset_error); break;
  default: transmit(socket);
  }
}

/* Ending */

void connection_end(struct socket *socket, enum ending ending) {
  socket->tcp.ending = ending;
  socket->tcp.ending_arrival = route_send(socket->host, socket->tcp.remote, 0);
  connection_schedule(socket);
}

static void close_end(struct socket *socket) {
  struct connection *tcp = &socket->tcp;
  socket->handle = NULL;
  list_remove(&socket->ready);
  establish(socket);
  bool resets = socket->resets_on_close || socket->inbox_size > 0;
  if (tcp->state != TCP_OPEN || (tcp->ending == ENDING_ARRIVED && !resets)) {
    socket_destroy(socket);
    return;
  }
  tcp->is_closed = true;
  if (resets) {
    drop_output(tcp);
    tcp->not_before = 0;
  }
  if (resets || tcp->ending == ENDING_NONE)
    connection_end(socket, resets ? ENDING_RESET : ENDING_FIN);
}

void connection_close(struct socket *socket) {
  for (struct list *node; (node = list_take(&socket->tcp.backlog));) {
    struct socket *client = CONTAINER_OF(node, struct socket, tcp.backlog);
    client->resets_on_close = true;
    close_end(client);
  }
  close_end(socket);
}
