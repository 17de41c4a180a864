/* What lookups and random requests are about, for those who describe them. */
#ifndef XUV_WORK_SUBJECTS_H
#define XUV_WORK_SUBJECTS_H

#include "base/base.h"

/* The host or, without one, the service. */
const char *dns_sought_name(const uv_getaddrinfo_t *req);
const struct sockaddr *dns_sought_address(const uv_getnameinfo_t *req);

/* Of either kind of lookup. */
any_function dns_callback(const uv_req_t *req);
any_function random_callback(const uv_random_t *req);
size_t random_size(const uv_random_t *req);

#endif
