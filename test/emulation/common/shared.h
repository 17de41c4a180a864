/* What the manuals of OpenBSD and illumos both add to the standard headers. */
#ifndef DECLARED_SHARED_H
#define DECLARED_SHARED_H

#include <sys/socket.h>

#define IOV_MAX 1024

int accept4(int s, struct sockaddr *addr, socklen_t *addrlen, int flags);
int issetugid(void);
int pipe2(int fildes[2], int flags);

#endif
