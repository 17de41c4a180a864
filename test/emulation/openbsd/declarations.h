/* What OpenBSD's manuals add to the standard headers. The values of constants are placeholders. */
#ifndef DECLARED_OPENBSD_H
#define DECLARED_OPENBSD_H

#include "shared.h"

#include <time.h>

/* The padding at the end of the host's struct stat makes room for two more members. */
#define __glibc_reserved st_flags, st_gen, padding
#include <sys/stat.h>
#undef __glibc_reserved

#define ARG_MAX (512 * 1024)
#define RUSAGE_THREAD 1

struct mmsghdr {
  struct msghdr msg_hdr;
  unsigned msg_len;
};

struct sockpeercred {
  uid_t uid;
  gid_t gid;
  pid_t pid;
};

int recvmmsg(int s, struct mmsghdr *mmsg, unsigned vlen, int flags, struct timespec *timeout);
int sendmmsg(int s, struct mmsghdr *mmsg, unsigned vlen, int flags);
void setproctitle(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
