/* A provider makes a loop's TCP and UDP sockets, and does all with them but move a stream's bytes.
 * A socket means something only to the provider that made it. */
#ifndef XUV_SEAM_PROVIDER_H
#define XUV_SEAM_PROVIDER_H

#include "seam/socket.h"

struct provider {
  /* Sockets, with the contracts of socket_*() in seam/socket.h */

  int (*create)(int family, int type, uv_os_sock_t *created);
  void (*close)(uv_os_sock_t socket);
  int (*set)(uv_os_sock_t socket, enum socket_option option, int value);
  int (*get)(uv_os_sock_t socket, enum socket_option option, int *value);
  int (*set_keepalive)(uv_os_sock_t socket, const struct socket_keepalive *keepalive);
  int (*set_membership)(uv_os_sock_t socket, const struct socket_membership *membership, bool join);
  int (*set_multicast_interface)(uv_os_sock_t socket, const union socket_address *local);
  int (*bind)(uv_os_sock_t socket, const struct sockaddr *address);
  int (*name)(uv_os_sock_t socket, bool peer, struct sockaddr *address, int *size);

  /* Streams */

  /* Gives a new stream its operations, and no socket. */
  void (*init_stream)(uv_stream_t *stream);

  /* On failure, such as UV_EBUSY if the stream has another, the socket is still the caller's. */
  int (*open_stream)(uv_stream_t *stream, uv_os_sock_t socket, enum socket_origin origin);

  /* Unless it fails, stream_on_connected() follows. */
  int (*connect)(uv_stream_t *stream, const struct sockaddr *address);

  /* Gives up the attempt, if any, and the socket with it. Nothing more is reported of it. */
  void (*abort_connect)(uv_stream_t *stream);

  /* Gives `to`, which has no socket, that of `from`: a stream of the same loop that has just
   * connected and done nothing since. */
  void (*move)(uv_stream_t *from, uv_stream_t *to);

  /* Calls stream_on_connection() for each client, and not again until that one is accepted. Out
   * of resources, it waits and resumes without telling the stream. */
  int (*listen)(uv_stream_t *stream, int backlog);

  /* Moves the waiting client, or the oldest handle received over IPC, into `client`: a stream or
   * a UDP handle. UV_EAGAIN if there is none. After any other error that one is gone. */
  int (*accept)(uv_stream_t *server, uv_handle_t *client);

  /* UDP, with the contracts of readiness_udp_*() in seam/readiness.h and of datagram_*() */

  void (*init_udp)(uv_udp_t *udp);
  int (*open_udp)(uv_udp_t *udp, uv_os_sock_t socket, enum socket_origin origin);
  void (*watch_udp)(uv_udp_t *udp, unsigned events);
  void (*close_udp)(uv_udp_t *udp);
  int (*set_peer)(uv_os_sock_t socket, const struct sockaddr *address);
  int (*send)(uv_os_sock_t socket, const struct datagram *datagrams, unsigned count);
  int (*receive)(uv_os_sock_t socket, struct datagram *datagrams, unsigned count);
  int (*receive_error)(uv_os_sock_t socket, struct datagram *datagram);

  /* See seam/datagram_info.h. NULL for the OS's sockets, so that only its users link it. */
  const struct datagram_info_calls *datagram_info;
};

struct loop;

/* A provider of the OS's own sockets that the loop or the environment has asked for, or NULL. */
const struct provider *provider_preferred(const struct loop *loop);

#endif
