/* Which provider serves a handle. */
#ifndef XUV_IO_PROVIDER_H
#define XUV_IO_PROVIDER_H

#include "loop/handle.h"
#include "seam/provider.h"

/* The OS's own sockets. */
const struct provider *provider_of_system(void);

/* The loop's for TCP and UDP. Pipes and terminals are always the OS's. */
static inline const struct provider *provider_of(const void *handle) {
  uv_handle_type type = handle_of(handle)->type;
  const struct provider *chosen = handle_loop(handle)->provider;
  return chosen && (type == UV_TCP || type == UV_UDP) ? chosen : provider_of_system();
}

#endif
