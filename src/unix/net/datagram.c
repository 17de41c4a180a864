/* Datagrams, one system call each. */
#include <sys/un.h>

#include "base/address.h"
#include "net/net.h"

/* uv_udp_open() accepts Unix datagram sockets too. */
unsigned datagram_address_size(const struct sockaddr *address) {
  return address->sa_family == AF_UNIX ? sizeof(struct sockaddr_un) : address_size(address);
}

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

struct msghdr datagram_to_send(const struct datagram *datagram) {
  return (struct msghdr){.msg_name = datagram->address,
                         .msg_namelen =
                             datagram->address ? datagram_address_size(datagram->address) : 0,
                         .msg_iov = (struct iovec *)datagram->buffers,
                         .msg_iovlen = datagram->count};
}

struct msghdr datagram_to_fill(const struct datagram *datagram) {
  return (struct msghdr){.msg_name = datagram->address,
                         .msg_namelen = sizeof(struct sockaddr_storage),
                         .msg_iov = (struct iovec *)datagram->buffers,
                         .msg_iovlen = datagram->count};
}

void datagram_filled(struct datagram *datagram, const struct msghdr *message, size_t size) {
  datagram->size = (ssize_t)size;
  datagram->flags = message->msg_flags & MSG_TRUNC ? UV_UDP_PARTIAL : 0;
}

int datagram_send_one(int fd, const struct datagram *datagram) {
  const int flags = MSG_NOSIGNAL | MSG_DONTWAIT; /* whoever shares it may have made it blocking */
  struct msghdr message = datagram_to_send(datagram);
  ssize_t size;
  do
    size = datagram->count == 1 ? sendto(fd, datagram->buffers->base, datagram->buffers->len, flags,
                                         message.msg_name, message.msg_namelen)
                                : sendmsg(fd, &message, flags);
  while (interrupted(size));
  return size < 0 ? datagram_send_error() : 1;
}

int datagram_receive_one(int fd, struct datagram *datagram) {
  struct msghdr message = datagram_to_fill(datagram);
  ssize_t size;
  SET_UNINTERRUPTED(size, recvmsg(fd, &message, MSG_DONTWAIT));
  if (size < 0)
    return (int)size;
  datagram_filled(datagram, &message, (size_t)size);
  return 1;
}
