/* What sending and receiving with an xuv_udp_info_t share. */
#ifndef XUV_DATAGRAM_INFO_H
#define XUV_DATAGRAM_INFO_H

#include "io/udp.h"
#include "seam/datagram_info.h"

/* How an IPv6 address begins if the rest of it is an IPv4 one. */
#define MAPPED_PREFIX "\0\0\0\0\0\0\0\0\0\0\xff\xff"
#define MAPPED_PREFIX_SIZE (sizeof MAPPED_PREFIX - 1)

static inline const struct datagram_info_calls *info_calls_of(const struct udp *udp) {
  const struct datagram_info_calls *own = provider_of(udp)->datagram_info;
  return own ? own : datagram_info_of_system();
}

#endif
