/* An xuv_udp_info_t as control messages. Systems differ in little but their names for them. */
#define __APPLE_USE_RFC_3542 /* NOLINT: macOS asks for this name */

#include "seam/datagram_info.h"

#include <sys/time.h>
#include <time.h>

#include "net/net.h"

/* In place of the number of an option or a control message that this system does not have. */
#define ABSENT (-1)

#ifdef __linux__
#  define SEGMENT_OPTION 103  /* UDP_SEGMENT, from Linux 4.18 */
#  define COALESCE_OPTION 104 /* UDP_GRO, from 5.0 */
#  define TOS_RECEIVED IP_TOS
#  define INTERFACE_OVERRIDES_SOURCE false
#else
#  define SEGMENT_OPTION ABSENT
#  define COALESCE_OPTION ABSENT
#  define TOS_RECEIVED IP_RECVTOS
#  define INTERFACE_OVERRIDES_SOURCE true
#endif

#ifndef IP_RECVTOS /* NetBSD and OpenBSD */
#  define IP_RECVTOS ABSENT
#endif

/* The size of IP_TOS as a control message, or 0 where it is only an option of the socket. */
#if defined(__linux__) || defined(__APPLE__)
#  define TOS_SENT_SIZE sizeof(int)
#elif defined(__FreeBSD__)
#  define TOS_SENT_SIZE sizeof(unsigned char)
#else
#  define TOS_SENT_SIZE 0
#endif

union control {
  size_t alignment;
  char bytes[512]; /* with room for what the user may have asked the socket for */
};

static void add(struct msghdr *message, int level, int type, const void *value, size_t size) {
  struct cmsghdr *part = (void *)((char *)message->msg_control + message->msg_controllen);
  memset(part, 0, CMSG_SPACE(size));
  part->cmsg_level = level;
  part->cmsg_type = type;
  part->cmsg_len = (socklen_t)CMSG_LEN(size);
  memcpy(CMSG_DATA(part), value, size);
  message->msg_controllen += (socklen_t)CMSG_SPACE(size);
}

/* Copies the start of the value, if the part is of this kind and has that much. */
static bool take(struct cmsghdr *part, int level, int type, void *value, size_t size) {
  if (part->cmsg_level != level || part->cmsg_type != type || part->cmsg_len < CMSG_LEN(size))
    return false;
  memcpy(value, CMSG_DATA(part), size);
  return true;
}

/* An old system, or a socket of another family, lacks some options. */
static int ask_for(int fd, int level, int name) {
  int error = name == ABSENT ? 0 : socket_set_integer(fd, level, name, 1);
  return error == UV_ENOPROTOOPT || error == UV_EINVAL || error == -EOPNOTSUPP ? 0 : error;
}

/* The local address and interface of IPv4 */

#ifdef IP_PKTINFO
#  ifndef IP_RECVPKTINFO
#    define IP_RECVPKTINFO IP_PKTINFO
#  endif

static int ask_for_local_ipv4(int fd) {
  return ask_for(fd, IPPROTO_IP, IP_RECVPKTINFO);
}

static void take_local_ipv4(struct cmsghdr *part, xuv_udp_info_t *info) {
  struct in_pktinfo packet;
  if (take(part, IPPROTO_IP, IP_PKTINFO, &packet, sizeof packet)) {
    info->local.v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = packet.ipi_addr};
    info->interface_index = (unsigned)packet.ipi_ifindex;
  }
}

static void add_local_ipv4(struct msghdr *message, struct in_addr source, unsigned index) {
  struct in_pktinfo packet = {.ipi_spec_dst = source};
  if (source.s_addr == 0 || !INTERFACE_OVERRIDES_SOURCE)
    memcpy(&packet.ipi_ifindex, &index, sizeof index); /* an int on some */
  add(message, IPPROTO_IP, IP_PKTINFO, &packet, sizeof packet);
}
#else /* FreeBSD and OpenBSD */
#  include <net/if_dl.h>

static int ask_for_local_ipv4(int fd) {
  int error = ask_for(fd, IPPROTO_IP, IP_RECVDSTADDR);
  return error ? error : ask_for(fd, IPPROTO_IP, IP_RECVIF);
}

static void take_local_ipv4(struct cmsghdr *part, xuv_udp_info_t *info) {
  struct in_addr address;
  struct sockaddr_dl link;
  if (take(part, IPPROTO_IP, IP_RECVDSTADDR, &address, sizeof address))
    info->local.v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = address};
  if (take(part, IPPROTO_IP, IP_RECVIF, &link, offsetof(struct sockaddr_dl, sdl_type)))
    info->interface_index = link.sdl_index;
}

/* The route alone chooses the interface. */
static void add_local_ipv4(struct msghdr *message, struct in_addr source, unsigned index) {
  (void)index;
  if (source.s_addr != 0)
    add(message, IPPROTO_IP, IP_SENDSRCADDR, &source, sizeof source);
}
#endif

/* Receiving */

/* IP_RECVTOS serves an IPv6 socket too, for its mapped peers. Coalescing comes last, so that it is
 * not on after an error. */
static int enable(uv_os_sock_t fd, unsigned flags) {
  union socket_address own = {0};
  int error = socket_name(fd, false, &own.any, &(int){sizeof own});
  bool is_ipv6 = own.any.sa_family == AF_INET6;
  if (!error)
    error = is_ipv6 ? ask_for(fd, IPPROTO_IPV6, IPV6_RECVPKTINFO) : ask_for_local_ipv4(fd);
  if (!error && is_ipv6)
    error = ask_for(fd, IPPROTO_IPV6, IPV6_RECVTCLASS);
  if (!error)
    error = ask_for(fd, IPPROTO_IP, IP_RECVTOS);
  if (!error && flags & XUV_UDP_TIMESTAMP)
    error = ask_for(fd, SOL_SOCKET, SO_TIMESTAMP);
  return !error && flags & XUV_UDP_COALESCE ? ask_for(fd, IPPROTO_UDP, COALESCE_OPTION) : error;
}

/* The kernel stamps by the time of day, so the age is what carries over. */
static uint64_t to_hrtime(struct timeval stamp) {
  struct timespec day;
  clock_gettime(CLOCK_REALTIME, &day);
  uint64_t now = uv_hrtime();
  int64_t age = ((int64_t)day.tv_sec - stamp.tv_sec) * (int64_t)NS_PER_SECOND + day.tv_nsec -
                (int64_t)stamp.tv_usec * 1000;
  return age < 0 || (uint64_t)age >= now ? now : now - (uint64_t)age;
}

static void take_any(struct cmsghdr *part, xuv_udp_info_t *info) {
  struct in6_pktinfo packet;
  struct timeval stamp;
  unsigned char byte;
  take_local_ipv4(part, info);
  if (take(part, IPPROTO_IPV6, IPV6_PKTINFO, &packet, sizeof packet)) {
    info->local.v6 = (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_addr = packet.ipi6_addr};
    info->interface_index = (unsigned)packet.ipi6_ifindex;
  }
  if (take(part, IPPROTO_IP, TOS_RECEIVED, &byte, sizeof byte))
    info->tos = byte;
  if (take(part, SOL_SOCKET, SCM_TIMESTAMP, &stamp, sizeof stamp))
    info->timestamp = to_hrtime(stamp);
  take(part, IPPROTO_IPV6, IPV6_TCLASS, &info->tos, sizeof info->tos);
  take(part, IPPROTO_UDP, COALESCE_OPTION, &info->segment_size, sizeof info->segment_size);
}

static int receive(uv_os_sock_t fd, struct datagram *datagram, xuv_udp_info_t *info) {
  union control control;
  struct msghdr message = datagram_to_fill(datagram);
  message.msg_control = &control;
  message.msg_controllen = sizeof control;
  ssize_t size;
  SET_UNINTERRUPTED(size, recvmsg(fd, &message, MSG_DONTWAIT));
  if (size < 0)
    return (int)size;
  datagram_filled(datagram, &message, (size_t)size);
  for (struct cmsghdr *part = CMSG_FIRSTHDR(&message); part; part = CMSG_NXTHDR(&message, part))
    take_any(part, info);
  return 1;
}

/* Sending */

/* An older kernel would ignore the control message, and send one long datagram. */
static bool can_segment(uv_os_sock_t fd) {
  int size;
  return SEGMENT_OPTION != ABSENT &&
         getsockopt(fd, IPPROTO_UDP, SEGMENT_OPTION, &size, &(socklen_t){sizeof size}) == 0;
}

static int send_message(int fd, struct msghdr *message) {
  if (message->msg_controllen == 0)
    message->msg_control = NULL;
  ssize_t size;
  do
    size = sendmsg(fd, message, MSG_NOSIGNAL | MSG_DONTWAIT);
  while (interrupted(size));
  return size < 0 ? datagram_send_error() : 1;
}

static int send_under_tos_option(int fd, struct msghdr *message, int tos) {
  int before = 0;
  int result = status_of(getsockopt(fd, IPPROTO_IP, IP_TOS, &before, &(socklen_t){sizeof before}));
  if (!result)
    result = socket_set_integer(fd, IPPROTO_IP, IP_TOS, tos);
  if (result)
    return result;
  result = send_message(fd, message);
  (void)socket_set_integer(fd, IPPROTO_IP, IP_TOS, before);
  return result;
}

static int send_ipv4(int fd, struct msghdr *message, const xuv_udp_info_t *info) {
  unsigned char byte = (unsigned char)info->tos;
  if (info->local.v4.sin_addr.s_addr != 0 || info->interface_index != 0)
    add_local_ipv4(message, info->local.v4.sin_addr, info->interface_index);
  if (info->tos != 0 && TOS_SENT_SIZE == 0)
    return send_under_tos_option(fd, message, byte);
  if (info->tos != 0)
    add(message, IPPROTO_IP, IP_TOS, TOS_SENT_SIZE == 1 ? (const void *)&byte : &info->tos,
        TOS_SENT_SIZE);
  return send_message(fd, message);
}

static void add_ipv6(struct msghdr *message, const xuv_udp_info_t *info) {
  struct in6_pktinfo packet = {.ipi6_addr = info->local.v6.sin6_addr};
  memcpy(&packet.ipi6_ifindex, &info->interface_index, sizeof info->interface_index);
  if (!IN6_IS_ADDR_UNSPECIFIED(&packet.ipi6_addr) || info->interface_index != 0)
    add(message, IPPROTO_IPV6, IPV6_PKTINFO, &packet, sizeof packet);
  if (info->tos != 0)
    add(message, IPPROTO_IPV6, IPV6_TCLASS, &info->tos, sizeof info->tos);
}

static int send_with(uv_os_sock_t fd, const struct datagram *datagram, const xuv_udp_info_t *info) {
  union control control;
  struct msghdr message = datagram_to_send(datagram);
  uint16_t segment = (uint16_t)info->segment_size;
  int family = info->local.any.sa_family;
  message.msg_control = &control;
  if (segment > 0)
    add(&message, IPPROTO_UDP, SEGMENT_OPTION, &segment, sizeof segment);
  if (family == AF_INET6)
    add_ipv6(&message, info);
  int result = family == AF_INET ? send_ipv4(fd, &message, info) : send_message(fd, &message);
  /* For a device that makes no checksums, IPsec, a socket without checksums, or a small MTU. */
  bool is_refusal = result == UV_EIO || result == UV_EINVAL || result == UV_EMSGSIZE;
  return segment > 0 && is_refusal ? UV_ENOTSUP : result;
}

const struct datagram_info_calls *datagram_info_of_system(void) {
  static const struct datagram_info_calls calls = {enable, receive, can_segment, send_with};
  return &calls;
}
