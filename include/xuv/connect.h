/* Connecting by name, and giving up on a connect. */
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
 *  look-up. The stream can be read and written from then on. The strings are copied.
 *  @return 0, UV_EINVAL (also for a port outside 0 to 65535), UV_EALREADY if it is connecting,
 *          UV_EBUSY if it has a socket, or an error of uv_getaddrinfo(). */
UV_EXTERN int xuv_tcp_connect_name(uv_connect_t *req, uv_tcp_t *handle, const char *host,
                                   const char *service, uv_connect_cb cb);

/** Gives any connect that is under way `timeout` ms from now. After that its callback gets
 *  UV_ETIMEDOUT and the socket is gone, so the handle can connect afresh or be closed.
 *  @return 0, UV_EINVAL if `req` is not connecting, or UV_ENOMEM. */
UV_EXTERN int xuv_connect_set_timeout(uv_connect_t *req, uint64_t timeout);

/** Ends any connect that is under way in the same way, with UV_ECANCELED. The callback comes soon,
 *  though the loop still waits for a look-up that has begun.
 *  @return 0, or UV_EINVAL if `req` is not connecting. */
UV_EXTERN int xuv_connect_cancel(uv_connect_t *req);

#ifdef __cplusplus
}
#endif

#endif
