/* UDP as QUIC needs it: what the IP header of each datagram says, and many datagrams at a time. */
#ifndef XUV_UDP_H
#define XUV_UDP_H

#include "../uv.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Explicit congestion notification: the low two bits of `tos`. */
enum {
  XUV_ECN_NOT_ECT = 0,
  XUV_ECN_ECT1 = 1,
  XUV_ECN_ECT0 = 2,
  XUV_ECN_CE = 3,
  XUV_ECN_MASK = 3
};

/** What goes with a run of datagrams, besides their bytes and their peer. On sending, a member that
 *  is zero leaves the choice to the socket. On receipt, what the system does not tell is zero. */
typedef struct xuv_udp_info_s {
  /** The address that they leave from or were sent to. Its port is not used. On receipt it has the
   *  sender's family, so an IPv6 socket gives an IPv4 address in its mapped form. */
  union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
  } local;
  unsigned int interface_index; /**< The interface that they leave or came by. */
  unsigned int tos;             /**< The TOS or traffic class byte, with ECN. At most 255. */
  /** The bytes are datagrams of this size, of which the last may be shorter. On sending, 0 means
   *  one datagram. On receipt it is 0 only for an empty datagram. */
  unsigned int segment_size;
  uint64_t timestamp; /**< On receipt: when the kernel got them, by uv_hrtime(). */
  uint64_t reserved[4];
} xuv_udp_info_t;

/** The most buffers in one xuv_udp_send(). */
enum {
  XUV_UDP_MAX_BUFS = 256
};

/** Like uv_udp_send(), with `info`, which is copied. A run may hold any number of datagrams, which
 *  may begin anywhere in `bufs`. Where the system or the device cannot divide it, xuv does. After
 *  an error the first of them may have gone.
 *  @return As uv_udp_send(); UV_EINVAL if `info` is NULL or out of range, if its address is not of
 *  the peer's IP version, or past XUV_UDP_MAX_BUFS or INT_MAX bytes. */
UV_EXTERN int xuv_udp_send(uv_udp_send_t *req, uv_udp_t *handle, const uv_buf_t bufs[],
                           unsigned int nbufs, const struct sockaddr *addr,
                           const xuv_udp_info_t *info, uv_udp_send_cb send_cb);

/** Like xuv_udp_send(), but only the datagrams that can go now.
 *  @return The bytes in those or, if none went, UV_EAGAIN or another error. */
UV_EXTERN int xuv_udp_try_send(uv_udp_t *handle, const uv_buf_t bufs[], unsigned int nbufs,
                               const struct sockaddr *addr, const xuv_udp_info_t *info);

/** Flags for xuv_udp_recv_start(). */
enum {
  /** One callback may bring a run of datagrams from one sender. A buffer under 64 KiB is then
   *  given back with UV_ENOBUFS, so that no datagram is lost for want of room. */
  XUV_UDP_COALESCE = 1,
  /** Fill in `timestamp`. On Linux this has the kernel stamp every packet of the machine. */
  XUV_UDP_TIMESTAMP = 2
};

/** As uv_udp_recv_cb. `info` lasts only for the call, and is NULL whenever no datagram came. */
typedef void (*xuv_udp_recv_cb)(uv_udp_t *handle, ssize_t nread, const uv_buf_t *buf,
                                const struct sockaddr *addr, const xuv_udp_info_t *info,
                                unsigned int flags);

/** Like uv_udp_recv_start(), and stopped by uv_udp_recv_stop(). Datagrams that arrived before it
 *  may lack part of their `info`. UV_UDP_RECVMMSG has no effect on it. A handle that has been given
 *  XUV_UDP_COALESCE may hold runs from then on, and so can be started in no other way.
 *  @return As uv_udp_recv_start(); UV_EINVAL for unknown flags, or for leaving that one out. */
UV_EXTERN int xuv_udp_recv_start(uv_udp_t *handle, uv_alloc_cb alloc_cb, xuv_udp_recv_cb recv_cb,
                                 unsigned int flags);

#ifdef __cplusplus
}
#endif

#endif
