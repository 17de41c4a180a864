/* Socket addresses from text. They are made here, above the seam, because a zone names one of the
 * system's interfaces. */
#include "base/address.h"
#include "seam/os.h"

/* A port may be negative because the caller keeps it in a `short`. With any other that is out of
 * range the address gets no family, so that it cannot be used by one who ignores the error. */
static bool address_init(void *storage, unsigned char family, size_t size, int port) {
  struct sockaddr *address = memset(storage, 0, size);
  if (port < INT16_MIN || port > UINT16_MAX)
    return false;
  address->sa_family = family;
  /* The BSDs put the size in a byte before the family. */
  if (offsetof(struct sockaddr, sa_family) == 1)
    *(unsigned char *)address = (unsigned char)size;
  return true;
}

int uv_ip4_addr(const char *ip, int port, struct sockaddr_in *addr) {
  if (!address_init(addr, AF_INET, sizeof *addr, port))
    return UV_EINVAL;
  addr->sin_port = htons((uint16_t)port);
  return uv_inet_pton(AF_INET, ip, &addr->sin_addr);
}

int uv_ip6_addr(const char *ip, int port, struct sockaddr_in6 *addr) {
  if (!address_init(addr, AF_INET6, sizeof *addr, port))
    return UV_EINVAL;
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
