/* What differs between libxuv, its static build and the drop-in. src/variant.c supplies it. */
#ifndef XUV_BASE_VARIANT_H
#define XUV_BASE_VARIANT_H

#include <stdbool.h>

#include "xuv.h"

/* Whether this library stands in for libuv, by its name. */
bool library_is_dropin(void);

/* xuv_chaos_start() and xuv_watchdog_start(), for the environment's sake. In the static libxuv they
 * give UV_ENOSYS, so that only a program which calls those links them. */
int library_start_chaos(uv_loop_t *loop, uint64_t seed);
int library_start_watchdog(uv_loop_t *loop, const xuv_watchdog_options_t *options);

#endif
