/* The work behind base/abi.h. */
#ifndef XUV_JULIA_JULIA_H
#define XUV_JULIA_JULIA_H

#include "base/base.h"

struct ifaddrs;

/* A child inherits the processors of the thread that starts it. So this thread takes the child's,
 * if the options name any. `*own_mask` is for xuv_julia_affinity_restore(), even after an error. */
int xuv_julia_affinity_lend(const uv_process_options_t *options, char **own_mask);
void xuv_julia_affinity_restore(char *own_mask);

/* False if there was no memory. */
bool xuv_julia_user_fill(uv_passwd_t *user, const struct passwd *entry);
void xuv_julia_user_free(uv_passwd_t *user);

void xuv_julia_interface_fill(uv_interface_address_t *item, const struct ifaddrs *entry);

#endif
