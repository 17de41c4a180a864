/* Multicast, broadcast and hop limits of UDP handles. */
#include "io/udp.h"

enum {
  MOST_HOPS = 255
};

static int set_option(uv_udp_t *handle, enum socket_option option, int value) {
  uv_os_sock_t socket;
  int error = udp_socket(udp_of(handle), &socket);
  return error ? error : provider_of(handle)->set(socket, option, value);
}

int uv_udp_set_broadcast(uv_udp_t *handle, int on) {
  return set_option(handle, SOCKET_BROADCAST, on != 0);
}

int uv_udp_set_ttl(uv_udp_t *handle, int ttl) {
  return ttl < 1 || ttl > MOST_HOPS ? UV_EINVAL : set_option(handle, SOCKET_HOPS, ttl);
}

int uv_udp_set_multicast_ttl(uv_udp_t *handle, int ttl) {
  return ttl < 0 || ttl > MOST_HOPS ? UV_EINVAL : set_option(handle, SOCKET_MULTICAST_HOPS, ttl);
}

int uv_udp_set_multicast_loop(uv_udp_t *handle, int on) {
  return on < 0 || on > UINT8_MAX ? UV_EINVAL : set_option(handle, SOCKET_MULTICAST_LOOP, on);
}

static bool parse(const char *text, union socket_address *address) {
  return text &&
         (uv_ip4_addr(text, 0, &address->v4) == 0 || uv_ip6_addr(text, 0, &address->v6) == 0);
}

/* NULL leaves `address` zero. */
static bool parse_like(const char *text, int family, union socket_address *address) {
  return !text || (parse(text, address) && address->any.sa_family == family);
}

static int set_membership(uv_udp_t *handle, const char *group, const char *local,
                          const char *source, uv_membership change) {
  struct socket_membership membership;
  memset(&membership, 0, sizeof membership);
  if ((change != UV_JOIN_GROUP && change != UV_LEAVE_GROUP) || !parse(group, &membership.group))
    return UV_EINVAL;
  int family = membership.group.any.sa_family;
  if (!parse_like(local, family, &membership.local) ||
      !parse_like(source, family, &membership.source))
    return UV_EINVAL;

  uv_os_sock_t socket;
  int error = udp_ensure_bound(udp_of(handle), family, UV_UDP_REUSEADDR, &socket);
  return error ? error
               : provider_of(handle)->set_membership(socket, &membership, change == UV_JOIN_GROUP);
}

int uv_udp_set_membership(uv_udp_t *handle, const char *multicast_addr, const char *interface_addr,
                          uv_membership membership) {
  return set_membership(handle, multicast_addr, interface_addr, NULL, membership);
}

int uv_udp_set_source_membership(uv_udp_t *handle, const char *multicast_addr,
                                 const char *interface_addr, const char *source_addr,
                                 uv_membership membership) {
  if (!source_addr)
    return UV_EINVAL;
  return set_membership(handle, multicast_addr, interface_addr, source_addr, membership);
}

int uv_udp_set_multicast_interface(uv_udp_t *handle, const char *interface_addr) {
  union socket_address local;
  if (interface_addr && !parse(interface_addr, &local))
    return UV_EINVAL;
  uv_os_sock_t socket;
  int error = udp_socket(udp_of(handle), &socket);
  if (!error && !interface_addr) {
    int size = sizeof local;
    error = provider_of(handle)->name(socket, false, &local.any, &size);
    if (!error)
      parse(local.any.sa_family == AF_INET6 ? "::" : "0.0.0.0", &local);
  }
  return error ? error : provider_of(handle)->set_multicast_interface(socket, &local);
}
