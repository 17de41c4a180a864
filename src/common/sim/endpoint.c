/* Between endpoints, socket addresses and text. */
#include "sim/endpoint.h"

bool ip_parse(const char *text, int family, struct ip *ip) {
  *ip = ip_any(family);
  return uv_inet_pton(family, text, ip->bytes + (family == AF_INET ? IP4_OFFSET : 0)) == 0;
}

void ip_format(const struct ip *ip, char text[IP_TEXT_SIZE]) {
  (void)uv_inet_ntop(ip_family(ip), ip->bytes + (ip_is_4(ip) ? IP4_OFFSET : 0), text, IP_TEXT_SIZE);
}

bool endpoint_read(const struct sockaddr *address, struct endpoint *endpoint) {
  const struct sockaddr_in *v4 = (const void *)address;
  endpoint->ip = ip_any(AF_INET);
  if (address->sa_family == AF_INET)
    memcpy(endpoint->ip.bytes + IP4_OFFSET, &v4->sin_addr, sizeof v4->sin_addr);
  else if (address->sa_family == AF_INET6)
    memcpy(&endpoint->ip, &((const struct sockaddr_in6 *)v4)->sin6_addr, sizeof endpoint->ip);
  else
    return false;
  endpoint->port = ntohs(v4->sin_port); /* both families have it there */
  return true;
}

unsigned endpoint_write(const struct endpoint *endpoint, int family,
                        union socket_address *address) {
  unsigned size = family == AF_INET ? sizeof address->v4 : sizeof address->v6;
  memset(address, 0, size);
  if (offsetof(struct sockaddr, sa_family) == 1) /* the BSDs put the size before it */
    *(unsigned char *)address = (unsigned char)size;
  address->any.sa_family = (unsigned char)family;
  address->v4.sin_port = htons(endpoint->port);
  if (family == AF_INET)
    memcpy(&address->v4.sin_addr, endpoint->ip.bytes + IP4_OFFSET, sizeof address->v4.sin_addr);
  else
    memcpy(&address->v6.sin6_addr, &endpoint->ip, sizeof endpoint->ip);
  return size;
}
