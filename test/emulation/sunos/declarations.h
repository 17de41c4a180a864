/* What illumos's manuals add to the standard headers. The values of constants are placeholders. */
#ifndef DECLARED_SUNOS_H
#define DECLARED_SUNOS_H

#include "shared.h"

#include <pthread.h>
#include <sys/types.h>

#define POLLRDHUP 0x4000
#define RUSAGE_LWP 1

/* The host declares this, and illumos does not. */
#pragma GCC poison pthread_getcpuclockid

int pthread_getname_np(pthread_t tid, char *buf, size_t len);
int pthread_setname_np(pthread_t tid, const char *name);

#endif
