/* Socket addresses from text. They are made here, above the seam, because a zone names one of the
 * system's interfaces. */
#include "base/address.h"
#include "seam/os.h"

static void address_init(void *storage, unsigned char family, size_t size) {
  struct sockaddr *address = memset(storage, 0, size);
  address->sa_family = family;
  /* The BSDs put the size in a byte before the family. */
  if (offsetof(struct sockaddr, sa_family) == 1)
    *(unsigned char *)address = (unsigned char)size;
}

int uv_ip4_addr(const char *ip, int port, struct sockaddr_in *addr) {
  address_init(addr, AF_INET, sizeof *addr);
  addr->sin_port = htons((uint16_t)port);
  return uv_inet_pton(AF_INET, ip, &addr->sin_addr);
}

int uv_ip6_addr(const char *ip, int port, struct sockaddr_in6 *addr) {
  address_init(addr, AF_INET6, sizeof *addr);
  addr->sin6_port = htons((uint16_t)port);
  int error = uv_inet_pton(AF_INET6, ip, &addr->sin6_addr);
  if (error)
    return error;
  const char *zone = strchr(ip, '%');
  unsigned index = 0;
  error = zone ? os_interface_index(zone + 1, &index) : 0;
  addr->sin6_scope_id = index;
  return error;
}
