/* Lookups that the library makes for itself. */
#ifndef XUV_WORK_DNS_H
#define XUV_WORK_DNS_H

#include "base/base.h"

/* Whether `service` is a number that is no port. Resolvers keep its low 16 bits. */
bool dns_port_is_out_of_range(const char *service);

/* uv_getaddrinfo(), with a callback, for the TCP addresses of one family. A name that the hosts
 * file lists only under the other family gives UV_EAI_NODATA, and no name server is asked.
 *
 * Each family has a pool of its own: a connect does not wait for the slower lookup, so those that
 * a name server ignores pile up, and must keep nothing else waiting. */
int dns_find_family(uv_loop_t *loop, uv_getaddrinfo_t *req, uv_getaddrinfo_cb cb, const char *host,
                    const char *service, int family);

#endif
