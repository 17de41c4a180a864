/* International host names. */
#ifndef XUV_BASE_IDNA_H
#define XUV_BASE_IDNA_H

#include "base/base.h"

/* Writes the UTF-8 `name` to `out`, whose room is `size`, with each label that is not ASCII as
 * "xn--" and its Punycode. Case and normal form are left as they are. Returns the length without
 * the terminator, or UV_EINVAL if `name` is empty or not UTF-8, or the result does not fit. */
ssize_t idna_to_ascii(const char *name, char *out, size_t size);

#endif
