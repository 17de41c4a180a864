/* Sockets and their options. */
#include "base/address.h"
#include "net/net.h"

#include <mstcpip.h>

/* From Windows 10 1709. */
#ifndef TCP_KEEPCNT
#  define TCP_KEEPIDLE 3
#  define TCP_KEEPCNT 16
#  define TCP_KEEPINTVL 17
#endif

static int set_bytes(SOCKET socket, int level, int name, const void *value, size_t size) {
  return socket_status(setsockopt(socket, level, name, value, (int)size));
}

static int set_integer(SOCKET socket, int level, int name, int value) {
  return set_bytes(socket, level, name, &value, sizeof value);
}

int socket_set_nonblocking(SOCKET socket) {
  u_long on = 1;
  int error = winsock_start();
  return error ? error : socket_status(ioctlsocket(socket, (long)FIONBIO, &on));
}

int socket_create_blocking(int family, int type, int protocol, SOCKET *created) {
  int error = winsock_start();
  if (error)
    return error;
  *created =
      WSASocketW(family, type, protocol, NULL, 0, WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
  return *created == INVALID_SOCKET ? win_last_error() : 0;
}

int socket_create(int family, int type, uv_os_sock_t *created) {
  int error = socket_create_blocking(family, type, 0, created);
  if (error)
    return error;
  if (family == AF_INET6)
    (void)set_integer(*created, IPPROTO_IPV6, IPV6_V6ONLY, 0); /* as elsewhere by default */
  error = socket_set_nonblocking(*created);
  if (error)
    socket_close(*created);
  return error;
}

int socket_import(WSAPROTOCOL_INFOW *protocol, SOCKET *opened) {
  int error = winsock_start();
  if (error)
    return error;
  *opened = WSASocketW(FROM_PROTOCOL_INFO, FROM_PROTOCOL_INFO, FROM_PROTOCOL_INFO, protocol, 0,
                       WSA_FLAG_OVERLAPPED);
  if (*opened == INVALID_SOCKET)
    return win_last_error();
  SetHandleInformation((HANDLE)*opened, HANDLE_FLAG_INHERIT, 0); /* the sender made the handle */
  return 0;
}

void socket_close(uv_os_sock_t socket) {
  closesocket(socket);
}

int socket_family(SOCKET socket) {
  WSAPROTOCOL_INFOW protocol;
  int size = sizeof protocol;
  if (getsockopt(socket, SOL_SOCKET, SO_PROTOCOL_INFOW, (char *)&protocol, &size))
    return win_last_error();
  return protocol.iAddressFamily;
}

int socket_extension(SOCKET socket, GUID id, void *function) {
  DWORD size;
  return socket_status(WSAIoctl(socket, SIO_GET_EXTENSION_FUNCTION_POINTER, &id, sizeof id,
                                function, sizeof(FARPROC), &size, NULL, NULL));
}

static int set_by_family(SOCKET socket, int ipv4_name, int ipv6_name, int value) {
  int family = socket_family(socket);
  if (family < 0)
    return family;
  return family == AF_INET6 ? set_integer(socket, IPPROTO_IPV6, ipv6_name, value)
                            : set_integer(socket, IPPROTO_IP, ipv4_name, value);
}

int socket_set(uv_os_sock_t socket, enum socket_option option, int value) {
  struct linger linger = {.l_onoff = (u_short)value, .l_linger = 0};
  switch (option) {
  case SOCKET_SEND_BUFFER: return set_integer(socket, SOL_SOCKET, SO_SNDBUF, value);
  case SOCKET_RECEIVE_BUFFER: return set_integer(socket, SOL_SOCKET, SO_RCVBUF, value);
  case SOCKET_NO_DELAY: return set_integer(socket, IPPROTO_TCP, TCP_NODELAY, value);
  case SOCKET_RESET_ON_CLOSE:
    return set_bytes(socket, SOL_SOCKET, SO_LINGER, &linger, sizeof linger);
  case SOCKET_IPV6_ONLY: return set_integer(socket, IPPROTO_IPV6, IPV6_V6ONLY, value);
  case SOCKET_SHARE_ADDRESS: return set_integer(socket, SOL_SOCKET, SO_REUSEADDR, value);
  case SOCKET_BALANCE_PORT: return UV_ENOTSUP;
  case SOCKET_BROADCAST: return set_integer(socket, SOL_SOCKET, SO_BROADCAST, value);
  case SOCKET_HOPS: return set_by_family(socket, IP_TTL, IPV6_UNICAST_HOPS, value);
  case SOCKET_MULTICAST_HOPS:
    return set_by_family(socket, IP_MULTICAST_TTL, IPV6_MULTICAST_HOPS, value);
  case SOCKET_MULTICAST_LOOP:
    return set_by_family(socket, IP_MULTICAST_LOOP, IPV6_MULTICAST_LOOP, value);
  case SOCKET_REBIND: /* the default; SO_REUSEADDR would let a live listener's port be taken */
  case SOCKET_ERROR_QUEUE: return 0;
  }
  return UV_EINVAL;
}

int socket_get(uv_os_sock_t socket, enum socket_option option, int *value) {
  int size = sizeof *value;
  int name = option == SOCKET_SEND_BUFFER ? SO_SNDBUF : SO_RCVBUF;
  return socket_status(getsockopt(socket, SOL_SOCKET, name, (char *)value, &size));
}

/* Before Windows 10 1709 the times are set together, and there are always ten probes. */
static int set_keepalive_times(SOCKET socket, const struct socket_keepalive *keepalive) {
  const unsigned longest = MAXLONG / 1000;
  struct tcp_keepalive times = {TRUE, SMALLER(keepalive->idle, longest) * 1000,
                                SMALLER(keepalive->interval, longest) * 1000};
  DWORD size;
  return socket_status(
      WSAIoctl(socket, SIO_KEEPALIVE_VALS, &times, sizeof times, NULL, 0, &size, NULL, NULL));
}

int socket_set_keepalive(uv_os_sock_t socket, const struct socket_keepalive *keepalive) {
  int error = set_integer(socket, SOL_SOCKET, SO_KEEPALIVE, keepalive != NULL);
  if (error || !keepalive)
    return error;
  if (!socket_keepalive_is_whole(keepalive))
    return UV_EINVAL;
  error = set_integer(socket, IPPROTO_TCP, TCP_KEEPIDLE, (int)keepalive->idle);
  if (error == UV_ENOPROTOOPT)
    return set_keepalive_times(socket, keepalive);
  if (!error)
    error = set_integer(socket, IPPROTO_TCP, TCP_KEEPINTVL, (int)keepalive->interval);
  return error ? error : set_integer(socket, IPPROTO_TCP, TCP_KEEPCNT, (int)keepalive->probes);
}

static int set_ipv4_membership(SOCKET socket, const struct socket_membership *membership,
                               bool join) {
  struct in_addr group = membership->group.v4.sin_addr;
  struct in_addr local = membership->local.v4.sin_addr;
  if (membership->source.any.sa_family == AF_UNSPEC) {
    struct ip_mreq any = {.imr_multiaddr = group, .imr_interface = local};
    return set_bytes(socket, IPPROTO_IP, join ? IP_ADD_MEMBERSHIP : IP_DROP_MEMBERSHIP, &any,
                     sizeof any);
  }
  struct ip_mreq_source one = {.imr_multiaddr = group,
                               .imr_sourceaddr = membership->source.v4.sin_addr,
                               .imr_interface = local};
  return set_bytes(socket, IPPROTO_IP, join ? IP_ADD_SOURCE_MEMBERSHIP : IP_DROP_SOURCE_MEMBERSHIP,
                   &one, sizeof one);
}

int socket_set_membership(uv_os_sock_t socket, const struct socket_membership *membership,
                          bool join) {
  if (membership->group.any.sa_family == AF_INET)
    return set_ipv4_membership(socket, membership, join);
  ULONG local = membership->local.v6.sin6_scope_id;
  if (membership->source.any.sa_family == AF_UNSPEC) {
    struct ipv6_mreq any = {membership->group.v6.sin6_addr, local};
    return set_bytes(socket, IPPROTO_IPV6, join ? IPV6_JOIN_GROUP : IPV6_LEAVE_GROUP, &any,
                     sizeof any);
  }
  struct group_source_req one = {.gsr_interface = local};
  memcpy(&one.gsr_group, &membership->group.v6, sizeof membership->group.v6);
  memcpy(&one.gsr_source, &membership->source.v6, sizeof membership->source.v6);
  return set_bytes(socket, IPPROTO_IPV6, join ? MCAST_JOIN_SOURCE_GROUP : MCAST_LEAVE_SOURCE_GROUP,
                   &one, sizeof one);
}

int socket_set_multicast_interface(uv_os_sock_t socket, const union socket_address *local) {
  if (local->any.sa_family == AF_INET6)
    return set_integer(socket, IPPROTO_IPV6, IPV6_MULTICAST_IF, (int)local->v6.sin6_scope_id);
  return set_integer(socket, IPPROTO_IP, IP_MULTICAST_IF, (int)local->v4.sin_addr.s_addr);
}

int socket_bind(uv_os_sock_t socket, const struct sockaddr *address) {
  int family = socket_family(socket);
  if (family != address->sa_family)
    return family < 0 ? family : UV_EINVAL;
  return socket_status(bind(socket, address, (int)address_size(address)));
}

int socket_ensure_bound(SOCKET socket) {
  union socket_address address;
  int size = sizeof address;
  int error = socket_name(socket, false, &address.any, &size);
  if (error != UV_EINVAL) /* which is what a socket without a name gives */
    return error;
  int family = socket_family(socket);
  memset(&address, 0, sizeof address);
  address.any.sa_family = (ADDRESS_FAMILY)family;
  return family < 0 ? family : socket_bind(socket, &address.any);
}

/* Winsock refuses a buffer that is too small, where POSIX fills it and gives the whole length. */
int socket_name(uv_os_sock_t socket, bool peer, struct sockaddr *address, int *size) {
  if (!address || !size || *size < 0)
    return UV_EINVAL;
  struct sockaddr_storage whole;
  int length = sizeof whole;
  if (peer ? getpeername(socket, (struct sockaddr *)&whole, &length)
           : getsockname(socket, (struct sockaddr *)&whole, &length))
    return win_last_error();
  memcpy(address, &whole, (size_t)SMALLER(*size, length));
  *size = length;
  return 0;
}

bool socket_has_peer(SOCKET socket) {
  union socket_address peer;
  int size = sizeof peer;
  return getpeername(socket, &peer.any, &size) == 0;
}

const struct sockaddr *socket_destination(const struct sockaddr *address,
                                          union socket_address *room) {
  memcpy(room, address, address_size(address));
  if (address->sa_family == AF_INET && room->v4.sin_addr.s_addr == INADDR_ANY)
    room->v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  if (address->sa_family == AF_INET6 && IN6_IS_ADDR_UNSPECIFIED(&room->v6.sin6_addr))
    room->v6.sin6_addr.s6_addr[15] = 1;
  return &room->any;
}
