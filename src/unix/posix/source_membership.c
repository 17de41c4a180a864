/* Source-specific multicast, as RFC 3678 has it. */
#include "net/net.h"

static int set_ipv4(int fd, const struct socket_membership *membership, bool join) {
  struct ip_mreq_source request = {.imr_multiaddr = membership->group.v4.sin_addr,
                                   .imr_interface = membership->local.v4.sin_addr,
                                   .imr_sourceaddr = membership->source.v4.sin_addr};
  int name = join ? IP_ADD_SOURCE_MEMBERSHIP : IP_DROP_SOURCE_MEMBERSHIP;
  return status_of(setsockopt(fd, IPPROTO_IP, name, &request, sizeof request));
}

static int set_ipv6(int fd, const struct socket_membership *membership, bool join) {
  struct group_source_req request = {.gsr_interface = membership->local.v6.sin6_scope_id};
  memcpy(&request.gsr_group, &membership->group.v6, sizeof membership->group.v6);
  memcpy(&request.gsr_source, &membership->source.v6, sizeof membership->source.v6);
  int name = join ? MCAST_JOIN_SOURCE_GROUP : MCAST_LEAVE_SOURCE_GROUP;
  return status_of(setsockopt(fd, IPPROTO_IPV6, name, &request, sizeof request));
}

int socket_set_source_membership(int fd, const struct socket_membership *membership, bool join) {
  return membership->group.any.sa_family == AF_INET ? set_ipv4(fd, membership, join)
                                                    : set_ipv6(fd, membership, join);
}
