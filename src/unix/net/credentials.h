/* The peer of a Unix socket, which each system tells in its own way. */
#ifndef XUV_UNIX_NET_CREDENTIALS_H
#define XUV_UNIX_NET_CREDENTIALS_H

#include "unix.h"
#include "xuv/connect.h"

/* `fd` is a Unix socket. What the system does not tell is left as it is. */
int credentials_of_peer(int fd, xuv_credentials_t *peer);

#endif
