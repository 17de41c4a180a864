/* The one fact that differs between libxuv and the drop-in. src/variant.c supplies it. */
#ifndef XUV_BASE_VARIANT_H
#define XUV_BASE_VARIANT_H

#include <stdbool.h>

/* Whether this library stands in for libuv, by its name. */
bool library_is_dropin(void);

#endif
