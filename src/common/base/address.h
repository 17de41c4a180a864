/* IP socket addresses. */
#ifndef XUV_BASE_ADDRESS_H
#define XUV_BASE_ADDRESS_H

#include "base/base.h"

/* The size of the struct that `address` begins, or 0 if it is neither IPv4 nor IPv6. */
unsigned address_size(const struct sockaddr *address);

#endif
