/* What the manuals of OpenBSD and illumos both add to the standard headers. */
#ifndef DECLARED_SHARED_H
#define DECLARED_SHARED_H

#include <netinet/in.h>
#include <sys/socket.h>

#define IOV_MAX 1024

typedef struct {
  const char *dli_fname;
  void *dli_fbase;
  const char *dli_sname;
  void *dli_saddr;
} Dl_info;

struct in6_pktinfo {
  struct in6_addr ipi6_addr;
  unsigned int ipi6_ifindex;
};

int accept4(int s, struct sockaddr *addr, socklen_t *addrlen, int flags);
int dladdr(const void *address, Dl_info *info);
int grantpt(int fildes);
int issetugid(void);
int mkostemp(char *pattern, int flags);
int pipe2(int fildes[2], int flags);
int posix_openpt(int oflag);
char *ptsname(int fildes);
int unlockpt(int fildes);

#endif
