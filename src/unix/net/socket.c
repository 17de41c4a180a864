/* Sockets and their options. */
#include <netinet/tcp.h>

#include "base/address.h"
#include "net/net.h"

/* macOS has its own name for the first, and OpenBSD sets all three only for the whole system. */
#if !defined(TCP_KEEPIDLE) && defined(TCP_KEEPALIVE)
#  define TCP_KEEPIDLE TCP_KEEPALIVE
#endif

int socket_create(int family, int type, uv_os_sock_t *created) {
  *created = descriptor_socket(family, type);
  return SMALLER(*created, 0);
}

void socket_close(uv_os_sock_t socket) {
  descriptor_close(socket);
}

static int set_bytes(int fd, int level, int name, const void *value, size_t size) {
  return status_of(setsockopt(fd, level, name, value, (socklen_t)size));
}

static bool is_ipv6(int fd) {
  struct sockaddr_storage address = {0};
  int size = sizeof address;
  return socket_name(fd, false, (struct sockaddr *)&address, &size) == 0 &&
         address.ss_family == AF_INET6;
}

/* The IPv4 options are a byte wide on every system, and an int on only some. */
static int set_multicast(int fd, int ipv4_name, int ipv6_name, int value) {
  if (is_ipv6(fd))
    return socket_set_integer(fd, IPPROTO_IPV6, ipv6_name, value);
  unsigned char byte = (unsigned char)value;
  return set_bytes(fd, IPPROTO_IP, ipv4_name, &byte, sizeof byte);
}

static int set_reset_on_close(int fd, int on) {
  struct linger linger = {.l_onoff = on, .l_linger = 0};
  int error = set_bytes(fd, SOL_SOCKET, SO_LINGER, &linger, sizeof linger);
  return error == UV_EINVAL ? 0 : error; /* POSIX's answer for a socket that is shut down */
}

/* On OpenBSD it is always on, and cannot be turned off. */
static int set_ipv6_only(int fd, int on) {
  int error = socket_set_integer(fd, IPPROTO_IPV6, IPV6_V6ONLY, on);
  return error == UV_EINVAL && !on ? 0 : error;
}

int socket_set(uv_os_sock_t socket, enum socket_option option, int value) {
  switch (option) {
  case SOCKET_SEND_BUFFER: return socket_set_integer(socket, SOL_SOCKET, SO_SNDBUF, value);
  case SOCKET_RECEIVE_BUFFER: return socket_set_integer(socket, SOL_SOCKET, SO_RCVBUF, value);
  case SOCKET_NO_DELAY: return socket_set_integer(socket, IPPROTO_TCP, TCP_NODELAY, value);
  case SOCKET_RESET_ON_CLOSE: return set_reset_on_close(socket, value);
  case SOCKET_IPV6_ONLY: return set_ipv6_only(socket, value);
  case SOCKET_REBIND: return socket_set_integer(socket, SOL_SOCKET, SO_REUSEADDR, value);
  case SOCKET_SHARE_ADDRESS: return socket_share_address(socket);
  case SOCKET_BALANCE_PORT: return socket_balance_port(socket);
  case SOCKET_BROADCAST: return socket_set_integer(socket, SOL_SOCKET, SO_BROADCAST, value);
  case SOCKET_HOPS:
    return is_ipv6(socket) ? socket_set_integer(socket, IPPROTO_IPV6, IPV6_UNICAST_HOPS, value)
                           : socket_set_integer(socket, IPPROTO_IP, IP_TTL, value);
  case SOCKET_MULTICAST_HOPS:
    return set_multicast(socket, IP_MULTICAST_TTL, IPV6_MULTICAST_HOPS, value);
  case SOCKET_MULTICAST_LOOP:
    return set_multicast(socket, IP_MULTICAST_LOOP, IPV6_MULTICAST_LOOP, value);
  case SOCKET_ERROR_QUEUE: return socket_enable_error_queue(socket, is_ipv6(socket));
  }
  return UV_EINVAL;
}

int socket_get(uv_os_sock_t socket, enum socket_option option, int *value) {
  socklen_t size = sizeof *value;
  int name = option == SOCKET_SEND_BUFFER ? SO_SNDBUF : SO_RCVBUF;
  return status_of(getsockopt(socket, SOL_SOCKET, name, value, &size));
}

#ifdef TCP_KEEPIDLE
static int set_keepalive_times(int fd, const struct socket_keepalive *keepalive) {
  int error = socket_set_integer(fd, IPPROTO_TCP, TCP_KEEPIDLE, (int)keepalive->idle);
  if (!error)
    error = socket_set_integer(fd, IPPROTO_TCP, TCP_KEEPINTVL, (int)keepalive->interval);
  return error ? error : socket_set_integer(fd, IPPROTO_TCP, TCP_KEEPCNT, (int)keepalive->probes);
}
#else
#  define set_keepalive_times(fd, keepalive) 0
#endif

int socket_set_keepalive(uv_os_sock_t socket, const struct socket_keepalive *keepalive) {
  int error = socket_set_integer(socket, SOL_SOCKET, SO_KEEPALIVE, keepalive != NULL);
  if (error || !keepalive)
    return error;
  return socket_keepalive_is_whole(keepalive) ? set_keepalive_times(socket, keepalive) : UV_EINVAL;
}

int socket_set_membership(uv_os_sock_t socket, const struct socket_membership *membership,
                          bool join) {
  if (membership->source.any.sa_family != AF_UNSPEC)
    return socket_set_source_membership(socket, membership, join);
  if (membership->group.any.sa_family == AF_INET) {
    struct ip_mreq request = {membership->group.v4.sin_addr, membership->local.v4.sin_addr};
    return set_bytes(socket, IPPROTO_IP, join ? IP_ADD_MEMBERSHIP : IP_DROP_MEMBERSHIP, &request,
                     sizeof request);
  }
  struct ipv6_mreq request = {membership->group.v6.sin6_addr, membership->local.v6.sin6_scope_id};
  return set_bytes(socket, IPPROTO_IPV6, join ? IPV6_JOIN_GROUP : IPV6_LEAVE_GROUP, &request,
                   sizeof request);
}

int socket_set_multicast_interface(uv_os_sock_t socket, const union socket_address *local) {
  if (local->any.sa_family == AF_INET6)
    return socket_set_integer(socket, IPPROTO_IPV6, IPV6_MULTICAST_IF,
                              (int)local->v6.sin6_scope_id);
  return set_bytes(socket, IPPROTO_IP, IP_MULTICAST_IF, &local->v4.sin_addr,
                   sizeof local->v4.sin_addr);
}

int socket_bind(uv_os_sock_t socket, const struct sockaddr *address) {
  int error = status_of(bind(socket, address, address_size(address)));
  return error == UV_EAFNOSUPPORT ? UV_EINVAL : error;
}

int socket_name(uv_os_sock_t socket, bool peer, struct sockaddr *address, int *size) {
  if (!address || !size || *size < 0)
    return UV_EINVAL;
  socklen_t length = (socklen_t)*size;
  if ((peer ? getpeername(socket, address, &length) : getsockname(socket, address, &length)) < 0)
    return -errno;
  *size = (int)length;
  return 0;
}
