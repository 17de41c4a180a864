/* Name resolution, on the thread pool or, with no callback, before the call returns. */
#ifndef UV_DNS_H
#define UV_DNS_H

#include "request.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Delivers the addresses, to be released with uv_freeaddrinfo(), or an error and NULL. */
typedef void (*uv_getaddrinfo_cb)(uv_getaddrinfo_t *req, int status, struct addrinfo *res);

/** Delivers the names, which live in the request, or an error and NULLs. */
typedef void (*uv_getnameinfo_cb)(uv_getnameinfo_t *req, int status, const char *hostname,
                                  const char *service);

/** A lookup of addresses. */
struct uv_getaddrinfo_s {
  UV_REQ_FIELDS
  UV__LIBUV_ONLY(uv_loop_t *loop;)
  void *reserved_words[UV__GETADDRINFO_WORDS];
  struct addrinfo *addrinfo; /**< The result. */
  int reserved_int;
};

/** A lookup of names. */
struct uv_getnameinfo_s {
  UV_REQ_FIELDS
  UV__LIBUV_ONLY(uv_loop_t *loop;)
  void *reserved_words[6];
  int reserved_ints[33];
  char host[NI_MAXHOST];    /**< The host's name. */
  char service[NI_MAXSERV]; /**< The service's name. */
  int reserved_int;
};

/** Resolves as getaddrinfo() does, first encoding a UTF-8 `node` as Punycode. The arguments are
 *  copied; `hints` and one of `node` and `service` may be NULL.
 *  @return 0, UV_EINVAL, UV_ENOMEM or, with no callback, the lookup's UV_EAI_* error. */
UV_EXTERN int uv_getaddrinfo(uv_loop_t *loop, uv_getaddrinfo_t *req,
                             uv_getaddrinfo_cb getaddrinfo_cb, const char *node,
                             const char *service, const struct addrinfo *hints);

/** Releases the result of uv_getaddrinfo(). NULL is allowed. */
UV_EXTERN void uv_freeaddrinfo(struct addrinfo *ai);

/** Names an IPv4 or IPv6 address, which is copied, as getnameinfo() does with NI_* `flags`.
 *  @return 0, UV_EINVAL or, with no callback, the lookup's UV_EAI_* error. */
UV_EXTERN int uv_getnameinfo(uv_loop_t *loop, uv_getnameinfo_t *req,
                             uv_getnameinfo_cb getnameinfo_cb, const struct sockaddr *addr,
                             int flags);

#ifdef __cplusplus
}
#endif

#endif
