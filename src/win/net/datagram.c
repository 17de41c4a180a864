/* Datagrams, which Winsock moves one at a time. */
#include "base/address.h"
#include "net/net.h"

unsigned datagram_address_size(const struct sockaddr *address) {
  return address_size(address);
}

/* An address of all zeros frees the socket from its peer. */
int datagram_connect(uv_os_sock_t socket, const struct sockaddr *address) {
  union socket_address room;
  memset(&room, 0, sizeof room);
  if (address)
    address = socket_destination(address, &room);
  return socket_status(
      connect(socket, &room.any, address ? (int)address_size(address) : (int)sizeof room));
}

int datagram_send(uv_os_sock_t socket, const struct datagram *datagrams, unsigned count) {
  (void)count;
  union socket_address room;
  const struct sockaddr *to =
      datagrams->address ? socket_destination(datagrams->address, &room) : NULL;
  DWORD size;
  if (WSASendTo(socket, (WSABUF *)datagrams->buffers, datagrams->count, &size, 0, to,
                to ? (int)address_size(to) : 0, NULL, NULL))
    return win_last_error();
  return 1;
}

int datagram_received(struct datagram *datagram, int error, DWORD size) {
  /* These tell of an earlier send that met a closed port or ran out of hops. libuv hides both. */
  if (error == WSAECONNRESET || error == WSAENETRESET)
    return UV_EAGAIN;
  if (error && error != WSAEMSGSIZE)
    return uv_translate_sys_error(error);
  datagram->size = error ? (ssize_t)datagram->buffers->len : (ssize_t)size;
  datagram->flags = error ? UV_UDP_PARTIAL : 0;
  return 1;
}

int datagram_receive(uv_os_sock_t socket, struct datagram *datagrams, unsigned count) {
  (void)count;
  const uv_buf_t *buffer = datagrams->buffers;
  int address_room = sizeof(struct sockaddr_storage);
  int size = recvfrom(socket, buffer->base, (int)SMALLER(buffer->len, MAXLONG), 0,
                      datagrams->address, &address_room);
  return datagram_received(datagrams, size == SOCKET_ERROR ? WSAGetLastError() : 0, (DWORD)size);
}

bool datagram_receives_batches(void) {
  return false;
}

int datagram_receive_error(uv_os_sock_t socket, struct datagram *datagram) {
  (void)socket;
  (void)datagram;
  return UV_EAGAIN;
}
