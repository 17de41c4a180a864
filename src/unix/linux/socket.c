/* Sockets on Linux: abstract names, the error queue, hardware addresses and peers. */
#include <fcntl.h>
#include <netpacket/packet.h>

#include "net/net.h"

int pipe_folder_flags(void) {
  return O_PATH | O_DIRECTORY | O_CLOEXEC;
}

bool pipe_has_abstract_names(void) {
  return true;
}

int socket_enable_error_queue(int fd, bool ipv6) {
  return ipv6 ? socket_set_integer(fd, IPPROTO_IPV6, IPV6_RECVERR, 1)
              : socket_set_integer(fd, IPPROTO_IP, IP_RECVERR, 1);
}

static bool is_extended_error(const struct cmsghdr *part) {
  return (part->cmsg_level == IPPROTO_IP && part->cmsg_type == IP_RECVERR) ||
         (part->cmsg_level == IPPROTO_IPV6 && part->cmsg_type == IPV6_RECVERR);
}

int datagram_receive_error(uv_os_sock_t socket, struct datagram *datagram) {
  _Alignas(struct cmsghdr) char control[512];
  struct msghdr message = datagram_to_fill(datagram);
  char unread; /* Offered no room at all, QEMU reports success without asking the kernel. */
  message.msg_iov = &(struct iovec){&unread, 1};
  message.msg_iovlen = 1;
  message.msg_control = control;
  message.msg_controllen = sizeof control;
  if (recvmsg(socket, &message, MSG_ERRQUEUE | MSG_DONTWAIT) < 0)
    return UV_EAGAIN;
  datagram->size = UV_EIO;
  for (struct cmsghdr *part = CMSG_FIRSTHDR(&message); part; part = CMSG_NXTHDR(&message, part)) {
    int number; /* the first member of struct sock_extended_err */
    if (is_extended_error(part)) {
      memcpy(&number, CMSG_DATA(part), sizeof number);
      datagram->size = -number;
    }
  }
  return 0;
}

bool link_address_read(const struct sockaddr *address, char physical[6]) {
  if (address->sa_family != AF_PACKET)
    return false;
  const struct sockaddr_ll *link = (const void *)address;
  memcpy(physical, link->sll_addr, SMALLER(link->sll_halen, 6));
  return true;
}

int credentials_of_peer(int fd, xuv_credentials_t *peer) {
  struct ucred found;
  if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &found, &(socklen_t){sizeof found}) < 0)
    return -errno;
  *peer = (xuv_credentials_t){found.pid, found.uid, found.gid};
  return found.uid == (uid_t)-1 ? UV_ENOTCONN : 0;
}
