/* Serves the fields that only Julia's structs have: see src/common/base/abi.h. */
#ifndef XUV_BASE_ABI_H
#define XUV_BASE_ABI_H

#include "julia.h"

#define ABI_REQUEST_STARTED(request, public_loop) ((void)((request)->loop = (public_loop)))

/* Julia waits for the exit callback of a handle that still has an id, and so never closes it. */
#define ABI_PROCESS_ENDED(process) ((void)((process)->pid = 0))

#define ABI_LAUNCH(options, launch)                                                                \
  __extension__({                                                                                  \
    char *own_mask;                                                                                \
    int outcome = xuv_julia_affinity_lend(options, &own_mask);                                     \
    if (outcome == 0)                                                                              \
      outcome = (launch);                                                                          \
    xuv_julia_affinity_restore(own_mask);                                                          \
    outcome;                                                                                       \
  })

#define ABI_USER_FILL(user, passwd_entry) xuv_julia_user_fill(user, passwd_entry)
#define ABI_USER_FREE(user) xuv_julia_user_free(user)
#define ABI_INTERFACE_FILL(item, ifaddrs_entry) xuv_julia_interface_fill(item, ifaddrs_entry)

#endif
