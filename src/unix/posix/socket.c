/* Sockets outside Linux: no abstract names, no error queue, and hardware addresses as AF_LINK. */
#include "net/net.h"
#include "seam/provider.h"

#include <net/if_dl.h>

const struct provider *provider_preferred(const struct loop *loop) {
  (void)loop;
  return NULL;
}

int pipe_folder_flags(void) {
  return 0;
}

bool pipe_has_abstract_names(void) {
  return false;
}

int socket_enable_error_queue(int fd, bool ipv6) {
  (void)fd;
  (void)ipv6;
  return 0;
}

int datagram_receive_error(uv_os_sock_t socket, struct datagram *datagram) {
  (void)socket;
  (void)datagram;
  return UV_EAGAIN;
}

bool link_address_read(const struct sockaddr *address, char physical[6]) {
  if (address->sa_family != AF_LINK)
    return false;
  const struct sockaddr_dl *link = (const void *)address;
  memcpy(physical, link->sdl_data + link->sdl_nlen, SMALLER(link->sdl_alen, 6));
  return true;
}
