/* From getpeerucred(3C) and ucred_get(3C). */
#ifndef DECLARED_UCRED_H
#define DECLARED_UCRED_H

#include <sys/types.h>

typedef struct ucred_s ucred_t;

int getpeerucred(int fd, ucred_t **ucred);
void ucred_free(ucred_t *uc);
uid_t ucred_geteuid(const ucred_t *uc);
gid_t ucred_getegid(const ucred_t *uc);
pid_t ucred_getpid(const ucred_t *uc);

#endif
