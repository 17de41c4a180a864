/* From OpenBSD's pthread_set_name_np(3). */
#ifndef DECLARED_PTHREAD_NP_H
#define DECLARED_PTHREAD_NP_H

#include <pthread.h>

void pthread_set_name_np(pthread_t thread, const char *name);
void pthread_get_name_np(pthread_t thread, char *name, size_t len);

#endif
