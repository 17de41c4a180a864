/* UDP sockets. One that is used before it is bound takes any address and a free port. */
#ifndef UV_UDP_H
#define UV_UDP_H

#include "handle.h"
#include "request.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Flags for making, binding and receiving on a UDP handle. */
enum uv_udp_flags {
  UV_UDP_IPV6ONLY = 1,       /**< Bind: an IPv6 socket takes no IPv4 traffic. */
  UV_UDP_PARTIAL = 2,        /**< Receive: the datagram was cut to fit the buffer. */
  UV_UDP_REUSEADDR = 4,      /**< Bind: others may bind the address too. */
  UV_UDP_MMSG_CHUNK = 8,     /**< Receive: this is part of a batch; do not free it. */
  UV_UDP_MMSG_FREE = 16,     /**< Receive: the batch is over; free its buffer. */
  UV_UDP_LINUX_RECVERR = 32, /**< Bind: report ICMP errors. Receive: this is one. */
  UV_UDP_REUSEPORT = 64,     /**< Bind: sockets share the port and its load. */
  UV_UDP_RECVMMSG = 256      /**< Init: receive in batches, one datagram per 64 KiB of buffer. */
};

/** What to do about a multicast group. */
typedef enum {
  UV_LEAVE_GROUP = 0,
  UV_JOIN_GROUP
} uv_membership;

/** The datagram has been handed to the system (0) or has failed. Its bytes may be freed. */
typedef void (*uv_udp_send_cb)(uv_udp_send_t *req, int status);

/** Delivers a datagram of `nread` bytes from `addr`, which lasts only for the call, or an error.
 *  With `nread` 0 and no `addr` it only returns the buffer. */
typedef void (*uv_udp_recv_cb)(uv_udp_t *handle, ssize_t nread, const uv_buf_t *buf,
                               const struct sockaddr *addr, unsigned flags);

/** A UDP socket. */
struct uv_udp_s {
  UV_HANDLE_FIELDS
  size_t send_queue_size;  /**< Read-only: bytes waiting to be sent. */
  size_t send_queue_count; /**< Read-only: sends not yet called back. */
  UV__UDP_TAIL
};

/** A send in flight. */
struct uv_udp_send_s {
  UV_REQ_FIELDS
  uv_udp_t *handle; /**< The socket that sends. */
  uv_udp_send_cb cb;
  UV__UDP_SEND_TAIL
};

/** Prepares a handle whose socket is made when it is first needed.
 *  @return 0. */
UV_EXTERN int uv_udp_init(uv_loop_t *loop, uv_udp_t *handle);

/** Like uv_udp_init(). `flags` is AF_UNSPEC, or AF_INET or AF_INET6 to make the socket now, and
 *  may add UV_UDP_RECVMMSG.
 *  @return 0, UV_EINVAL for other flags, or the system's error. */
UV_EXTERN int uv_udp_init_ex(uv_loop_t *loop, uv_udp_t *handle, unsigned int flags);

/** Like uv_udp_open_ex() with UV_UDP_REUSEADDR. */
UV_EXTERN int uv_udp_open(uv_udp_t *handle, uv_os_sock_t sock);

/** Takes ownership of a datagram socket and makes it non-blocking. `flags` may hold
 *  UV_UDP_REUSEADDR and UV_UDP_REUSEPORT.
 *  @return 0, UV_EBUSY if the handle has a socket, or another error. */
UV_EXTERN int uv_udp_open_ex(uv_udp_t *handle, uv_os_sock_t sock, unsigned int flags);

/** Binds to a local address, with uv_udp_flags.
 *  @return 0, or an error such as UV_EADDRINUSE. */
UV_EXTERN int uv_udp_bind(uv_udp_t *handle, const struct sockaddr *addr, unsigned int flags);

/** Fixes the peer or, with NULL, forgets it.
 *  @return 0, UV_EISCONN if there is one already, UV_ENOTCONN if there is none to forget, or
 *  another error. */
UV_EXTERN int uv_udp_connect(uv_udp_t *handle, const struct sockaddr *addr);

/** Writes the local address to `name`. `*namelen` is its room going in and its size coming out.
 *  @return 0 or an error. */
UV_EXTERN int uv_udp_getsockname(const uv_udp_t *handle, struct sockaddr *name, int *namelen);

/** Like uv_udp_getsockname(), for the peer. UV_ENOTCONN if there is none. */
UV_EXTERN int uv_udp_getpeername(const uv_udp_t *handle, struct sockaddr *name, int *namelen);

/** Sends `bufs` as one datagram to `addr`, which is NULL if connected. The array and address are
 *  copied; the bytes must last until `send_cb`.
 *  @return 0, UV_EISCONN or UV_EDESTADDRREQ for a needless or missing address, or another error. */
UV_EXTERN int uv_udp_send(uv_udp_send_t *req, uv_udp_t *handle, const uv_buf_t bufs[],
                          unsigned int nbufs, const struct sockaddr *addr, uv_udp_send_cb send_cb);

/** Like uv_udp_send(), but now or not at all.
 *  @return The number of bytes, UV_EAGAIN if it would have to wait, or another error. */
UV_EXTERN int uv_udp_try_send(uv_udp_t *handle, const uv_buf_t bufs[], unsigned int nbufs,
                              const struct sockaddr *addr);

/** Sends up to `count` datagrams now from a bound handle, each with its own buffers and address.
 *  `flags` must be 0.
 *  @return How many went or, if none did, UV_EAGAIN or another error. */
UV_EXTERN int uv_udp_try_send2(uv_udp_t *handle, unsigned int count, uv_buf_t *bufs[],
                               unsigned int nbufs[], struct sockaddr *addrs[], unsigned int flags);

/** Calls `alloc_cb` and then `recv_cb` as datagrams arrive.
 *  @return 0, UV_EALREADY if already receiving, UV_EINVAL for a NULL callback, or another error. */
UV_EXTERN int uv_udp_recv_start(uv_udp_t *handle, uv_alloc_cb alloc_cb, uv_udp_recv_cb recv_cb);

/** Stops receiving.
 *  @return 0. */
UV_EXTERN int uv_udp_recv_stop(uv_udp_t *handle);

/** Whether UV_UDP_RECVMMSG was asked for and this system has it. */
UV_EXTERN int uv_udp_using_recvmmsg(const uv_udp_t *handle);

/** Joins or leaves a multicast group on the interface with the given address, or if that is NULL
 *  on the default one.
 *  @return 0 or an error. */
UV_EXTERN int uv_udp_set_membership(uv_udp_t *handle, const char *multicast_addr,
                                    const char *interface_addr, uv_membership membership);

/** Like uv_udp_set_membership(), for datagrams from `source_addr` only. */
UV_EXTERN int uv_udp_set_source_membership(uv_udp_t *handle, const char *multicast_addr,
                                           const char *interface_addr, const char *source_addr,
                                           uv_membership membership);

/** Whether multicast datagrams also come back to this host.
 *  @return 0 or an error. */
UV_EXTERN int uv_udp_set_multicast_loop(uv_udp_t *handle, int on);

/** Sets the hop limit of multicast datagrams, at most 255.
 *  @return 0 or an error. */
UV_EXTERN int uv_udp_set_multicast_ttl(uv_udp_t *handle, int ttl);

/** Chooses by address the interface that sends multicast; NULL is the default.
 *  @return 0 or an error. */
UV_EXTERN int uv_udp_set_multicast_interface(uv_udp_t *handle, const char *interface_addr);

/** Allows or forbids sending to broadcast addresses.
 *  @return 0 or an error. */
UV_EXTERN int uv_udp_set_broadcast(uv_udp_t *handle, int on);

/** Sets the hop limit.
 *  @return 0, UV_EINVAL outside 1 to 255, or the system's error. */
UV_EXTERN int uv_udp_set_ttl(uv_udp_t *handle, int ttl);

/** Reads `handle->send_queue_size`. */
UV_EXTERN size_t uv_udp_get_send_queue_size(const uv_udp_t *handle);

/** Reads `handle->send_queue_count`. */
UV_EXTERN size_t uv_udp_get_send_queue_count(const uv_udp_t *handle);

#ifdef __cplusplus
}
#endif

#endif
