/* Handing text to a caller's buffer. */
#ifndef XUV_BASE_TEXT_H
#define XUV_BASE_TEXT_H

#include "base/base.h"

/* Copies `length` bytes and a terminator to `buffer`, whose room is `*size`, and sets `*size` to
 * `length`. If they do not fit: UV_ENOBUFS, with `*size` the room needed, terminator included.
 * UV_EINVAL if `buffer` or `size` is NULL, or `*size` is 0. */
int text_copy_out(const char *text, size_t length, char *buffer, size_t *size);

/* The same for a string that may be NULL, which gives UV_EINVAL and a `*size` of 0. */
int text_copy_out_if_any(const char *text, char *buffer, size_t *size);

#endif
