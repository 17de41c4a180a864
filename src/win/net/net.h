/* What the Windows socket files share. */
#ifndef XUV_WIN_NET_NET_H
#define XUV_WIN_NET_NET_H

#include "transport.h"

/* The wait until a send would take bytes. */
struct room_wait {
  struct operation operation;
  struct afd_poll poll;
  struct tcp_socket *tcp;
  SOCKET base; /* for that poll */
  int error;
};

/* A TCP stream's state. It lasts until the stream has closed it and its operations are over. */
struct tcp_socket {
  uv_stream_t *stream;
  SOCKET socket; /* INVALID_SOCKET once closed */
  enum route route;
  unsigned operations;
  int read_error;
  struct operation read;
  struct operation write; /* a connect, or the transmission of a file */
  struct room_wait *room; /* made when the first send has to wait */
  struct listener *listener;
};

static inline struct tcp_socket *tcp_socket_of(const uv_stream_t *stream) {
  return transport_of(stream)->state;
}

static inline bool tcp_socket_is_open(const struct tcp_socket *tcp) {
  return tcp->socket != INVALID_SOCKET;
}

/* As operation_begin(). Its completion must end with tcp_operation_end(), which may free `tcp`. */
bool tcp_operation_begin(struct tcp_socket *tcp, struct operation *operation,
                         operation_cb complete);
void tcp_operation_end(struct tcp_socket *tcp);

/* The status of a completed call on the socket, as Winsock would have reported it. */
int tcp_operation_status(const struct tcp_socket *tcp, struct operation *operation);

/* The socket driver's poll call. Each loop opens the driver once, and cancels through its handle.
 * `operation` has been begun on ROUTE_PORT, and `events` are those of uv_poll_start(). */
int afd_open(struct loop *loop);
SOCKET afd_base_socket(SOCKET socket);
void afd_submit(struct operation *operation, struct afd_poll *poll, SOCKET base, unsigned events);

/* Cancels a listener's accepts; and, once they have completed, frees it. */
void listener_stop(struct tcp_socket *tcp);
void listener_free(struct listener *listener);

static inline int socket_status(int result) {
  return result == SOCKET_ERROR ? win_last_error() : 0;
}

/* Overlapped and not inherited, but unlike those of socket_create() in blocking mode. */
int socket_create_blocking(int family, int type, int protocol, SOCKET *created);
int socket_set_nonblocking(SOCKET socket);

/* Opens a socket that WSADuplicateSocketW() has shared with this process. */
int socket_import(WSAPROTOCOL_INFOW *protocol, SOCKET *opened);

/* The result of datagram_receive(), given the Winsock error or else the size. */
int datagram_received(struct datagram *datagram, int error, DWORD size);

bool socket_has_peer(SOCKET socket);

/* AF_INET or AF_INET6, even of a socket that is not bound; or an error. */
int socket_family(SOCKET socket);

/* Windows does not bind a socket by itself when it listens, receives or calls ConnectEx(). */
int socket_ensure_bound(SOCKET socket);

/* Stores in `*function` the Winsock extension that `id` names. */
int socket_extension(SOCKET socket, GUID id, void *function);

/* `address`, or the loopback address in `room` if it is the wildcard, which Windows refuses. */
const struct sockaddr *socket_destination(const struct sockaddr *address,
                                          union socket_address *room);

#endif
