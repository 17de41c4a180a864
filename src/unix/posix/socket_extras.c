/* Linux's own socket features, as they are everywhere else: absent. */
#include "net/net.h"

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
