/* Simulated sockets. Where systems differ, they do as Linux does. */
#ifndef XUV_SIM_SOCKET_H
#define XUV_SIM_SOCKET_H

#include "io/provider.h"
#include "sim/world.h"

enum tcp_state {
  TCP_UNUSED,
  TCP_LISTENING,
  TCP_CONNECTING, /* its SYN is under way */
  TCP_ANSWERED,   /* the reply to that is under way */
  TCP_OPEN,
  TCP_RESETTING, /* a reset is under way to it */
  TCP_BROKEN,
};

/* What follows a connection's last byte. */
enum ending {
  ENDING_NONE,
  ENDING_FIN,
  ENDING_RESET,
  ENDING_ARRIVED,
};

/* Bytes of a connection, in the sender's outbox and then in the receiver's inbox. */
struct segment {
  struct list link;
  uint64_t arrival;
  size_t size, taken;
  char bytes[];
};

struct connection {
  enum tcp_state state;
  xuv_host_t *remote;  /* NULL if nobody has that address */
  struct socket *peer; /* NULL unless both ends exist */
  struct list outbox;
  size_t outbox_size;
  enum ending ending;
  uint64_t ending_arrival;
  bool has_fin;    /* from the peer */
  bool is_stalled; /* the peer's inbox is full */
  bool is_closed;  /* by its user: it lasts until all has arrived */
  bool is_blocking;
  bool has_just_broken; /* and its stream's attachments are yet to be told */
  int connect_result;   /* RESULT_PENDING unless it is to be reported */
  int reset_error;      /* what the reset that is under way will give */
  unsigned losses;      /* in a row */
  uint64_t not_before;  /* for the next transmission */

  struct socket_keepalive keepalive;
  bool keeps_alive;
  unsigned probes; /* unanswered, in a row */
  uint64_t heard_at, probed_at;

  struct list backlog; /* a listener's clients; and a client's link among them */
  unsigned backlog_size, backlog_limit;
  bool has_offered; /* the user has been told of the first client */
};

struct socket {
  uv_os_sock_t number;
  int family, type;
  xuv_host_t *host;    /* NULL until it is given to a handle */
  uv_handle_t *handle; /* NULL before an accept and after a close */
  uint64_t serial;
  struct list link, ready;
  struct event event;

  struct table_entry port;
  bool holds_port, has_peer;
  struct endpoint local;        /* as bound */
  struct endpoint source, peer; /* while `has_peer` */

  size_t send_buffer, receive_buffer;
  bool resets_on_close, is_ipv6_only, shares_address, balances_port;
  bool may_broadcast, has_zero_multicast_hops, skips_own_multicast;

  unsigned wanted; /* UV_READABLE and UV_WRITABLE */
  int error;       /* for the next read or write */
  struct list inbox;
  size_t inbox_size;

  struct connection tcp;

  /* UDP */
  struct list groups;
  uint64_t full_until; /* when the send buffer will have room */
  bool wants_timestamps;
};

static inline bool socket_is_connected(const struct socket *socket) {
  if (socket->type == SOCK_DGRAM)
    return socket->has_peer;
  return socket->tcp.state == TCP_OPEN ||
         (socket->tcp.state == TCP_RESETTING && socket->tcp.reset_error != UV_ECONNREFUSED);
}

/* socket_table.c */

int socket_table_set_up(void);

/* Gives a socket its number, or takes that back. */
int socket_register(struct socket *socket);
void socket_unregister(const struct socket *socket);

/* NULL for a socket of the OS. */
struct socket *socket_numbered(uv_os_sock_t number);

/* socket.c */

int sockets_set_up(void); /* a step of hosts_set_up() */
const struct provider *sockets_provider(void);

int socket_make(int family, int type, struct socket **made);
int socket_join(struct socket *socket, xuv_host_t *host);
void socket_destroy(struct socket *socket);

/* Joins a socket of the provider's to the host of `handle`. */
int socket_adopt(uv_handle_t *handle, uv_os_sock_t number, struct socket **adopted);

/* Has its events reported, if it has any. To be called after each change that may give it some. */
void socket_update(struct socket *socket);
unsigned sockets_deliver(struct loop *loop);
void sockets_lose_power(xuv_host_t *host);

/* ports.c */

/* An endpoint with port 0 is given a free one. */
int socket_take_port(struct socket *socket, struct endpoint local);
int socket_ensure_port(struct socket *socket);
void socket_release_port(struct socket *socket);
bool socket_port_conflicts(const struct socket *socket, const struct endpoint *local);

/* Finds both ends of what `socket` would send to `address`, binding it if need be. */
int socket_route(struct socket *socket, const struct sockaddr *address, struct endpoint *source,
                 struct endpoint *destination);

/* Calls `visit` for each listener or UDP socket that could take a packet. */
void sockets_visit_receivers(xuv_host_t *host, int type, const struct endpoint *source,
                             const struct endpoint *destination,
                             void (*visit)(struct socket *socket, void *context), void *context);

/* The one of those that does take it, or NULL. */
struct socket *socket_find_receiver(xuv_host_t *host, int type, const struct endpoint *source,
                                    const struct endpoint *destination);

/* connection.c: what goes on between the two ends of TCP */

void connection_fire(struct event *event);
void connection_send_syn(struct socket *socket);
void connection_schedule(struct socket *socket);
void connection_end(struct socket *socket, enum ending ending);
void connection_made_room(struct socket *socket);
void connection_close(struct socket *socket);

/* The end is gone, and its peer will find that out only by sending. */
void connection_forget(struct socket *socket);
void connections_reset(xuv_host_t *host, const xuv_host_t *remote);

/* A route or a host has changed, which keep-alive may notice. */
void connections_reschedule(xuv_world_t *world);

/* tcp.c and udp.c */

void simulated_tcp_fill(struct provider *provider);
bool simulated_tcp_is_ready(const struct socket *socket);
void simulated_tcp_report(struct socket *socket);

void simulated_udp_fill(struct provider *provider);
void simulated_udp_fire(struct event *event);
unsigned simulated_udp_events(const struct socket *socket);

#endif
