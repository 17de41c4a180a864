/* TCP connections and listeners. */
#ifndef UV_TCP_H
#define UV_TCP_H

#include "stream.h"

#ifdef __cplusplus
extern "C" {
#endif

/** A TCP socket. It is a stream. */
struct uv_tcp_s {
  UV_HANDLE_FIELDS
  UV_STREAM_FIELDS
  UV__TCP_TAIL
};

/** Flags for uv_tcp_bind(). */
enum uv_tcp_flags {
  UV_TCP_IPV6ONLY = 1, /**< An IPv6 socket takes no IPv4 traffic. */
  UV_TCP_REUSEPORT = 2 /**< Listeners share the port and its load; UV_ENOTSUP where they cannot. */
};

/** Prepares a handle whose socket is made when it is first needed.
 *  @return 0. */
UV_EXTERN int uv_tcp_init(uv_loop_t *loop, uv_tcp_t *handle);

/** Like uv_tcp_init(), and makes the socket now if `flags` is AF_INET or AF_INET6.
 *  @return 0, UV_EINVAL unless it is one of those or AF_UNSPEC, or the system's error. */
UV_EXTERN int uv_tcp_init_ex(uv_loop_t *loop, uv_tcp_t *handle, unsigned int flags);

/** Takes ownership of a stream socket and makes it non-blocking.
 *  @return 0, UV_EEXIST if the loop already watches it, or another error. */
UV_EXTERN int uv_tcp_open(uv_tcp_t *handle, uv_os_sock_t sock);

/** Binds to a local address, with uv_tcp_flags. UV_EADDRINUSE is held back until the handle
 *  listens, connects or is asked for its name.
 *  @return 0 or an error. */
UV_EXTERN int uv_tcp_bind(uv_tcp_t *handle, const struct sockaddr *addr, unsigned int flags);

/** Connects to `addr`, which is copied, then calls `cb`. A refusal arrives there.
 *  @return 0, UV_EALREADY if already connecting, or another error. */
UV_EXTERN int uv_tcp_connect(uv_connect_t *req, uv_tcp_t *handle, const struct sockaddr *addr,
                             uv_connect_cb cb);

/** Sends small writes at once, by turning Nagle's algorithm off.
 *  @return 0 or an error. */
UV_EXTERN int uv_tcp_nodelay(uv_tcp_t *handle, int enable);

/** Probes the peer after `delay` seconds of silence, ten times a second apart.
 *  @return 0 or an error. A `delay` of 0 gives UV_EINVAL, yet enables the system's own probes. */
UV_EXTERN int uv_tcp_keepalive(uv_tcp_t *handle, int enable, unsigned int delay);

/** Probes the peer after `idle` seconds of silence, `cnt` times `intvl` seconds apart.
 *  @return 0, or an error, as when enabling with any of them 0. */
UV_EXTERN int uv_tcp_keepalive_ex(uv_tcp_t *handle, int on, unsigned int idle, unsigned int intvl,
                                  unsigned int cnt);

/** Whether a busy listener takes several clients at once (the default), which is faster but
 *  spreads load less evenly among processes.
 *  @return 0. */
UV_EXTERN int uv_tcp_simultaneous_accepts(uv_tcp_t *handle, int enable);

/** Writes the local address to `name`. `*namelen` is its room going in and its size coming out.
 *  @return 0 or an error. */
UV_EXTERN int uv_tcp_getsockname(const uv_tcp_t *handle, struct sockaddr *name, int *namelen);

/** Like uv_tcp_getsockname(), for the peer. UV_ENOTCONN if there is none. */
UV_EXTERN int uv_tcp_getpeername(const uv_tcp_t *handle, struct sockaddr *name, int *namelen);

/** Like uv_close(), but resets the connection.
 *  @return 0, or with the handle left open UV_EINVAL during a shutdown, or the system's error. */
UV_EXTERN int uv_tcp_close_reset(uv_tcp_t *handle, uv_close_cb close_cb);

/** Makes two connected sockets, which the caller owns. Each flags argument is 0 or
 *  UV_NONBLOCK_PIPE.
 *  @return 0 or an error. */
UV_EXTERN int uv_socketpair(int type, int protocol, uv_os_sock_t socket_vector[2], int flags0,
                            int flags1);

#ifdef __cplusplus
}
#endif

#endif
