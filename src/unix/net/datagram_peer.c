/* Connecting and disconnecting a UDP socket. */
#include "base/address.h"
#include "net/net.h"

static in_port_t *port_of(union socket_address *address) {
  return address->any.sa_family == AF_INET6 ? &address->v6.sin6_port : &address->v4.sin_port;
}

/* A Unix socket's name is cut short, and only its family is used. */
static int own_address(int fd, union socket_address *address) {
  memset(address, 0, sizeof *address);
  return socket_name(fd, false, &address->any, &(int){sizeof *address});
}

/* Linux gives up a port of its own choosing along with the peer, and the scope of a link-local
 * address too. The socket takes both again, which fails only if another has just taken the port. */
static int disconnect(int fd) {
  const struct sockaddr nobody = {.sa_family = AF_UNSPEC};
  union socket_address before, after;
  int error = own_address(fd, &before);
  if (error)
    return error;
  SET_UNINTERRUPTED(error, connect(fd, &nobody, sizeof nobody));
  /* The BSDs drop the peer, and then complain of the address. */
  if (error && error != UV_EAFNOSUPPORT && error != UV_EINVAL)
    return error;
  error = own_address(fd, &after);
  if (error || address_size(&after.any) == 0 || *port_of(&after) != 0)
    return error;
  *port_of(&after) = *port_of(&before);
  if (after.any.sa_family == AF_INET6)
    after.v6.sin6_scope_id = before.v6.sin6_scope_id;
  return socket_bind(fd, &after.any);
}

int datagram_connect(uv_os_sock_t socket, const struct sockaddr *address) {
  if (!address)
    return disconnect(socket);
  RETURN_UNINTERRUPTED(connect(socket, address, address_size(address)));
}
