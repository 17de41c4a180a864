/* Hardware addresses, as getifaddrs gives them. */
#include "system/system_unix.h"

#include <net/if_dl.h>

bool link_address_read(const struct sockaddr *address, char physical[6]) {
  if (address->sa_family != AF_LINK)
    return false;
  const struct sockaddr_dl *link = (const void *)address;
  memcpy(physical, link->sdl_data + link->sdl_nlen, link->sdl_alen < 6 ? link->sdl_alen : 6);
  return true;
}
