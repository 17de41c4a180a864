/* Datagrams that go and come with an xuv_udp_info_t. */
#ifndef XUV_SEAM_DATAGRAM_INFO_H
#define XUV_SEAM_DATAGRAM_INFO_H

#include "seam/socket.h"
#include "xuv/udp.h"

/* The most that one send is asked to divide. These are Linux's limits. */
enum {
  MOST_SEGMENTS = 64,
  MOST_SEGMENTED_BYTES = 65507
};

struct datagram_info_calls {
  /* Has later datagrams come with their local address, interface and TOS, and with what the flags
   * of xuv_udp_recv_start() ask for. What the system lacks is no error. */
  int (*enable)(uv_os_sock_t socket, unsigned flags);

  /* As datagram_receive() for one. `info` is zero on entry, and stays so where nothing is known.
   * An IPv4 address may be given in either form. */
  int (*receive)(uv_os_sock_t socket, struct datagram *datagram, xuv_udp_info_t *info);

  /* Whether `send` may be given a `segment_size`. */
  bool (*can_segment)(uv_os_sock_t socket);

  /* As datagram_send() for one, or for all of a run. The family of `local` is the IP version on the
   * wire, even if its address is the wildcard, or AF_UNSPEC if this is not IP. UV_ENOTSUP: this run
   * cannot be divided, and none of it has gone. */
  int (*send)(uv_os_sock_t socket, const struct datagram *datagram, const xuv_udp_info_t *info);
};

/* For the OS's own sockets. */
const struct datagram_info_calls *datagram_info_of_system(void);

#endif
