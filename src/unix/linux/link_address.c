/* Hardware addresses, as getifaddrs gives them. */
#include "system/system_unix.h"

#include <netpacket/packet.h>

bool link_address_read(const struct sockaddr *address, char physical[6]) {
  if (address->sa_family != AF_PACKET)
    return false;
  const struct sockaddr_ll *link = (const void *)address;
  memcpy(physical, link->sll_addr, link->sll_halen < 6 ? link->sll_halen : 6);
  return true;
}
