/* For systems with no public call that moves several datagrams. */
#include "net/net.h"

bool datagram_receives_batches(void) {
  return false;
}

int datagram_send(uv_os_sock_t socket, const struct datagram *datagrams, unsigned count) {
  (void)count;
  return datagram_send_one(socket, datagrams);
}

int datagram_receive(uv_os_sock_t socket, struct datagram *datagrams, unsigned count) {
  (void)count;
  return datagram_receive_one(socket, datagrams);
}
