/* The provider that a loop has unless it is given another. */
#include "io/provider.h"

#include "seam/readiness.h"
#include "seam/transport.h"

const struct provider *provider_of_system(void) {
  static const struct provider system = {
      .create = socket_create,
      .close = socket_close,
      .set = socket_set,
      .get = socket_get,
      .set_keepalive = socket_set_keepalive,
      .set_membership = socket_set_membership,
      .set_multicast_interface = socket_set_multicast_interface,
      .bind = socket_bind,
      .name = socket_name,
      .init_stream = transport_init,
      .open_stream = transport_open_socket,
      .connect = transport_connect,
      .abort_connect = transport_abort_connect,
      .move = transport_move,
      .listen = transport_listen,
      .accept = transport_accept,
      .init_udp = readiness_udp_init,
      .open_udp = readiness_udp_open,
      .watch_udp = readiness_udp_watch,
      .close_udp = readiness_udp_close,
      .set_peer = datagram_connect,
      .send = datagram_send,
      .receive = datagram_receive,
      .receive_error = datagram_receive_error,
  };
  return &system;
}
