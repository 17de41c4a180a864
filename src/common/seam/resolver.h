/* The OS's name service and its source of randomness. These block, and are safe on any thread. */
#ifndef XUV_SEAM_RESOLVER_H
#define XUV_SEAM_RESOLVER_H

#include "base/base.h"

/* getaddrinfo() for an ASCII `node`, giving 0, a UV_EAI_* or the system's error. */
int resolver_find_addresses(const char *node, const char *service, const struct addrinfo *hints,
                            struct addrinfo **result);
void resolver_free_addresses(struct addrinfo *addresses);

/* Opens the hosts file for reading, as os_fs_open() does. */
uv_file resolver_open_hosts_file(void);

/* getnameinfo(), with the same errors. The names are UTF-8. */
int resolver_find_names(const struct sockaddr *address, int flags, char host[NI_MAXHOST],
                        char service[NI_MAXSERV]);

/* Fills all of `buffer` with bytes fit for keys, or gives an error. `size` is below 2^31. */
int os_random(void *buffer, size_t size);

#endif
