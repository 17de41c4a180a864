/* An xuv_udp_info_t as control messages. */
#include "seam/datagram_info.h"

#include "base/address.h"
#include "base/atomic.h"
#include "net/net.h"

#include <mswsock.h>

/* From Windows 10 and 11, and missing from older headers. */
enum {
  SEGMENT_OPTION = 2,        /* UDP_SEND_MSG_SIZE */
  COALESCE_OPTION = 3,       /* UDP_RECV_MAX_COALESCED_SIZE and UDP_COALESCED_INFO */
  RECEIVE_TOS_OPTION = 40,   /* IP_RECVTOS and IPV6_RECVTCLASS */
  ECN_OPTION = 50,           /* IP_ECN, IP_RECVECN and the same for IPv6 */
  TIMESTAMP_OPTION = 0x300A, /* SO_TIMESTAMP */
  MOST_COALESCED = 65527
};
#define TIMESTAMPING_CONTROL _WSAIOW(IOC_VENDOR, 235)
#define HEADER_SIZE aligned(sizeof(WSACMSGHDR))

union control {
  size_t alignment;
  char bytes[512];
};

/* It is the same for every UDP socket. */
static _Atomic(LPFN_WSARECVMSG) receive_message;

static size_t aligned(size_t size) {
  return (size + sizeof(size_t) - 1) & ~(sizeof(size_t) - 1);
}

static void add(WSAMSG *message, int level, int type, const void *value, size_t size) {
  char *start = message->Control.buf + message->Control.len;
  *(WSACMSGHDR *)(void *)start = (WSACMSGHDR){HEADER_SIZE + size, level, type};
  memcpy(start + HEADER_SIZE, value, size);
  message->Control.len += (ULONG)(HEADER_SIZE + aligned(size));
}

/* Copies the start of the value, if the part is of this kind and has that much. */
static bool take(const WSACMSGHDR *part, int level, int type, void *value, size_t size) {
  if (part->cmsg_level != level || part->cmsg_type != type || part->cmsg_len < HEADER_SIZE + size)
    return false;
  memcpy(value, (const char *)part + HEADER_SIZE, size);
  return true;
}

/* An old system, or a socket for IPv6 alone, lacks some options. */
static int unless_absent(int result) {
  int error = socket_status(result);
  return error == UV_ENOPROTOOPT || error == UV_EINVAL || error == UV_ENOTSUP ? 0 : error;
}

static int ask_for(SOCKET socket, int level, int name, DWORD value) {
  return unless_absent(setsockopt(socket, level, name, (const char *)&value, sizeof value));
}

/* Where the whole byte cannot be had, the ECN bits may be. */
static int ask_for_header(SOCKET socket, int level, int packet_option) {
  DWORD on = 1;
  int error = ask_for(socket, level, packet_option, on);
  if (!error && setsockopt(socket, level, RECEIVE_TOS_OPTION, (const char *)&on, sizeof on))
    error = ask_for(socket, level, ECN_OPTION, on);
  return error;
}

static int ask_for_timestamps(SOCKET socket) {
  struct {
    ULONG flags;
    USHORT sent_stamps_kept;
  } on_receipt = {1, 0};
  DWORD size;
  return unless_absent(WSAIoctl(socket, TIMESTAMPING_CONTROL, &on_receipt, sizeof on_receipt, NULL,
                                0, &size, NULL, NULL));
}

/* The IPv4 options serve an IPv6 socket too, for its mapped peers. Coalescing comes last, so that
 * it is not on after an error. */
static int enable(uv_os_sock_t socket, unsigned flags) {
  LPFN_WSARECVMSG function = NULL;
  int family = socket_family(socket);
  int error = family < 0 ? family : socket_extension(socket, (GUID)WSAID_WSARECVMSG, &function);
  if (error)
    return error;
  atomic_store_relaxed(&receive_message, function);
  error = ask_for_header(socket, IPPROTO_IP, IP_PKTINFO);
  if (!error && family == AF_INET6)
    error = ask_for_header(socket, IPPROTO_IPV6, IPV6_PKTINFO);
  if (!error && flags & XUV_UDP_TIMESTAMP)
    error = ask_for_timestamps(socket);
  if (!error && flags & XUV_UDP_COALESCE)
    error = ask_for(socket, IPPROTO_UDP, COALESCE_OPTION, MOST_COALESCED);
  return error;
}

/* A stamp is a reading of the performance counter, unless the adapter made it by its own clock. */
static uint64_t to_hrtime(int64_t stamp) {
  LARGE_INTEGER counter, frequency;
  QueryPerformanceCounter(&counter);
  QueryPerformanceFrequency(&frequency);
  uint64_t now = uv_hrtime();
  double age = ((double)counter.QuadPart - (double)stamp) / (double)frequency.QuadPart * 1e9;
  return age < 0 || age >= (double)now ? 0 : now - (uint64_t)age;
}

static void take_any(const WSACMSGHDR *part, xuv_udp_info_t *info) {
  IN_PKTINFO v4;
  IN6_PKTINFO v6;
  int64_t stamp;
  unsigned char byte;
  if (take(part, IPPROTO_IP, IP_PKTINFO, &v4, sizeof v4)) {
    info->local.v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = v4.ipi_addr};
    info->interface_index = v4.ipi_ifindex;
  }
  if (take(part, IPPROTO_IPV6, IPV6_PKTINFO, &v6, sizeof v6)) {
    info->local.v6 = (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_addr = v6.ipi6_addr};
    info->interface_index = v6.ipi6_ifindex;
  }
  if (take(part, IPPROTO_IP, IP_TOS, &byte, 1) || take(part, IPPROTO_IP, ECN_OPTION, &byte, 1) ||
      take(part, IPPROTO_IPV6, IPV6_TCLASS, &byte, 1) ||
      take(part, IPPROTO_IPV6, ECN_OPTION, &byte, 1))
    info->tos |= byte;
  if (take(part, SOL_SOCKET, TIMESTAMP_OPTION, &stamp, sizeof stamp))
    info->timestamp = to_hrtime(stamp);
  take(part, IPPROTO_UDP, COALESCE_OPTION, &info->segment_size, sizeof info->segment_size);
}

static int receive(uv_os_sock_t socket, struct datagram *datagram, xuv_udp_info_t *info) {
  union control control = {.bytes = {0}};
  WSAMSG message = {.name = datagram->address,
                    .namelen = sizeof(struct sockaddr_storage),
                    .lpBuffers = (WSABUF *)datagram->buffers,
                    .dwBufferCount = 1,
                    .Control = {sizeof control, control.bytes}};
  DWORD size = 0;
  LPFN_WSARECVMSG function = atomic_load_relaxed(&receive_message);
  int failed = function(socket, &message, &size, NULL, NULL);
  int result = datagram_received(datagram, failed ? WSAGetLastError() : 0, size);
  size_t end = result < 0 ? 0 : SMALLER(message.Control.len, sizeof control);
  for (size_t at = 0; at + HEADER_SIZE <= end;) {
    const WSACMSGHDR *part = (const void *)(control.bytes + at);
    if (part->cmsg_len < HEADER_SIZE || part->cmsg_len > end - at)
      break;
    take_any(part, info);
    at += aligned(part->cmsg_len);
  }
  return result;
}

static bool can_segment(uv_os_sock_t socket) {
  DWORD value;
  return getsockopt(socket, IPPROTO_UDP, SEGMENT_OPTION, (char *)&value, &(int){sizeof value}) == 0;
}

/* The rest of the TOS byte is for the system's QoS policy to set. */
static void add_header(WSAMSG *message, const xuv_udp_info_t *info) {
  IN_PKTINFO v4 = {info->local.v4.sin_addr, info->interface_index};
  IN6_PKTINFO v6 = {info->local.v6.sin6_addr, info->interface_index};
  bool is_ipv6 = info->local.any.sa_family == AF_INET6;
  int ecn = (int)(info->tos & XUV_ECN_MASK);
  if (is_ipv6 && (!IN6_IS_ADDR_UNSPECIFIED(&v6.ipi6_addr) || v6.ipi6_ifindex != 0))
    add(message, IPPROTO_IPV6, IPV6_PKTINFO, &v6, sizeof v6);
  if (!is_ipv6 && (v4.ipi_addr.s_addr != 0 || v4.ipi_ifindex != 0))
    add(message, IPPROTO_IP, IP_PKTINFO, &v4, sizeof v4);
  if (ecn != 0)
    add(message, is_ipv6 ? IPPROTO_IPV6 : IPPROTO_IP, ECN_OPTION, &ecn, sizeof ecn);
}

static int send_with(uv_os_sock_t socket, const struct datagram *datagram,
                     const xuv_udp_info_t *info) {
  union control control = {.bytes = {0}};
  union socket_address room;
  WSAMSG message = {NULL, 0, (WSABUF *)datagram->buffers, datagram->count, {0, control.bytes}, 0};
  if (datagram->address) {
    message.name = (struct sockaddr *)socket_destination(datagram->address, &room);
    message.namelen = (int)address_size(message.name);
  }
  add_header(&message, info);
  if (info->segment_size > 0)
    add(&message, IPPROTO_UDP, SEGMENT_OPTION, &info->segment_size, sizeof info->segment_size);
  if (message.Control.len == 0)
    return datagram_send(socket, datagram, 1);
  DWORD size;
  int error = socket_status(WSASendMsg(socket, &message, 0, &size, NULL, NULL));
  if (info->segment_size > 0 && (error == UV_EINVAL || error == UV_EMSGSIZE))
    return UV_ENOTSUP;
  return error ? error : 1;
}

const struct datagram_info_calls *datagram_info_of_system(void) {
  static const struct datagram_info_calls calls = {enable, receive, can_segment, send_with};
  return &calls;
}
