/* Connecting by name, giving up on a connect, and knowing the peer. */
#ifndef XUV_CONNECT_H
#define XUV_CONNECT_H

#include "../uv.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Resolves `host` and connects `handle`, which must have no socket yet, to `service`: a port or
 *  its name. IPv6 and IPv4 race as RFC 8305 describes: both are looked up at once, IPv6 gets a
 *  50 ms head start, and another address is tried whenever one fails or takes 250 ms. A name in the
 *  hosts file has only the families that are listed there.
 *
 *  The callback gets 0, or else the error of the last attempt or, if there was none, of the
 *  look-up. The strings are copied. As after uv_tcp_connect(), the stream can be read and written
 *  at once; if the connect fails, the writes get UV_ECANCELED.
 *  @return 0, UV_EINVAL (also for a port outside 0 to 65535), UV_EALREADY if it is connecting,
 *          UV_EBUSY if it has a socket, or an error of uv_getaddrinfo(). */
UV_EXTERN int xuv_tcp_connect_name(uv_connect_t *req, uv_tcp_t *handle, const char *host,
                                   const char *service, uv_connect_cb cb);

/** A question to a resolver of the caller's. */
typedef struct xuv_lookup_s xuv_lookup_t;

/** Must lead to exactly one xuv_lookup_answer(), now or later, even if the connect has ended by
 *  then. It is called once for each `family` that may be used, AF_INET6 or AF_INET, from inside
 *  xuv_tcp_connect_with(). The strings last only until it returns. */
typedef void (*xuv_resolve_cb)(xuv_lookup_t *lookup, const char *host, const char *service,
                               int family, void *data);

/** How to connect. All zero gives the defaults. */
typedef struct xuv_connect_options_s {
  /** The local address of every attempt, which then have its family. Port 0 takes any port. */
  const struct sockaddr *source;
  int family;             /**< AF_INET or AF_INET6 to use only that. */
  xuv_resolve_cb resolve; /**< Takes the place of the system's resolver. */
  void *data;             /**< For `resolve`. */
  void *reserved[4];      /**< Must be NULL. */
} xuv_connect_options_t;

/** xuv_tcp_connect_name() with `options`, which are copied and may be NULL.
 *  @return The same. UV_EINVAL also for a family that is unknown or is not that of the source. */
UV_EXTERN int xuv_tcp_connect_with(uv_connect_t *req, uv_tcp_t *handle, const char *host,
                                   const char *service, const xuv_connect_options_t *options,
                                   uv_connect_cb cb);

/** Ends `lookup`, on the loop's thread, with an error or with 0 and `addresses`, ports included.
 *  Of those it copies `ai_addr`, in order, if that has the family that was asked for. */
UV_EXTERN void xuv_lookup_answer(xuv_lookup_t *lookup, int status,
                                 const struct addrinfo *addresses);

/** Gives any connect that is under way `timeout` ms from now. After that its callback gets
 *  UV_ETIMEDOUT and the socket is gone, so the handle can connect afresh or be closed.
 *  @return 0, UV_EINVAL if `req` is not connecting, or UV_ENOMEM. */
UV_EXTERN int xuv_connect_set_timeout(uv_connect_t *req, uint64_t timeout);

/** Ends any connect that is under way in the same way, with UV_ECANCELED. The callback comes soon.
 *  @return 0, or UV_EINVAL if `req` is not connecting. */
UV_EXTERN int xuv_connect_cancel(uv_connect_t *req);

/** Who is at the other end of a connection, as the kernel knew them when it was made. */
typedef struct xuv_credentials_s {
  int64_t pid; /**< -1 if the OS does not tell, as for a process of another namespace. */
  int64_t uid; /**< The effective user; -1 on Windows. */
  int64_t gid; /**< The effective group; -1 on Windows. */
} xuv_credentials_t;

/** Gives the peer of a connected Unix socket, or of a Windows named pipe.
 *  @return 0, UV_EINVAL, UV_EBADF if the handle is not open, UV_ENOTCONN, or UV_ENOTSOCK if it is
 *          some other kind of file. On Windows, UV_EBUSY while a write waits on a pipe that is not
 *          overlapped. */
UV_EXTERN int xuv_pipe_peer_credentials(const uv_pipe_t *handle, xuv_credentials_t *peer);

#ifdef __cplusplus
}
#endif

#endif
