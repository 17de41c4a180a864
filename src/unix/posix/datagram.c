/* Datagrams, one system call each. */
#include <sys/un.h>

#include "base/address.h"
#include "net/net.h"

/* uv_udp_open() accepts Unix datagram sockets too. */
unsigned datagram_address_size(const struct sockaddr *address) {
  return address->sa_family == AF_UNIX ? sizeof(struct sockaddr_un) : address_size(address);
}

struct msghdr datagram_to_send(const struct datagram *datagram) {
  return (struct msghdr){.msg_name = datagram->address,
                         .msg_namelen =
                             datagram->address ? datagram_address_size(datagram->address) : 0,
                         .msg_iov = (struct iovec *)datagram->buffers,
                         .msg_iovlen = datagram->count};
}

struct msghdr datagram_to_fill(const struct datagram *datagram) {
  return (struct msghdr){.msg_name = datagram->address,
                         .msg_namelen = sizeof(struct sockaddr_storage),
                         .msg_iov = (struct iovec *)datagram->buffers,
                         .msg_iovlen = datagram->count};
}

void datagram_filled(struct datagram *datagram, const struct msghdr *message, size_t size) {
  datagram->size = (ssize_t)size;
  datagram->flags = message->msg_flags & MSG_TRUNC ? UV_UDP_PARTIAL : 0;
}

int datagram_send_one(int fd, const struct datagram *datagram) {
  const int flags = MSG_NOSIGNAL | MSG_DONTWAIT; /* whoever shares it may have made it blocking */
  struct msghdr message = datagram_to_send(datagram);
  ssize_t size;
  do
    size = datagram->count == 1 ? sendto(fd, datagram->buffers->base, datagram->buffers->len, flags,
                                         message.msg_name, message.msg_namelen)
                                : sendmsg(fd, &message, flags);
  while (interrupted(size));
  return size < 0 ? datagram_send_error() : 1;
}

int datagram_receive_one(int fd, struct datagram *datagram) {
  struct msghdr message = datagram_to_fill(datagram);
  ssize_t size;
  SET_UNINTERRUPTED(size, recvmsg(fd, &message, MSG_DONTWAIT));
  if (size < 0)
    return (int)size;
  datagram_filled(datagram, &message, (size_t)size);
  return 1;
}
