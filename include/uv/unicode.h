/* Converting between UTF-16 and WTF-8, which is UTF-8 that also allows lone surrogates. */
#ifndef UV_UNICODE_H
#define UV_UNICODE_H

#include "types.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The bytes, without a NUL, that `utf16_len` units need as WTF-8. A length of -1 means up to a
 *  NUL. */
UV_EXTERN size_t uv_utf16_length_as_wtf8(const uint16_t *utf16, ssize_t utf16_len);

/** Converts to a string at `*wtf8_ptr`, which has room for `*wtf8_len_ptr` bytes and a NUL. If
 *  `*wtf8_ptr` is NULL it is allocated, for the caller to free; if `wtf8_ptr` is NULL the text
 *  is only measured. `*wtf8_len_ptr` becomes the full length, without the NUL.
 *  @return 0, UV_ENOBUFS if only a part fitted, or UV_ENOMEM. */
UV_EXTERN int uv_utf16_to_wtf8(const uint16_t *utf16, ssize_t utf16_len, char **wtf8_ptr,
                               size_t *wtf8_len_ptr);

/** The units, NUL included, that a string needs as UTF-16, or -1 if it is malformed. */
UV_EXTERN ssize_t uv_wtf8_length_as_utf16(const char *wtf8);

/** Converts a string into `utf16_len` units, as measured by uv_wtf8_length_as_utf16(). */
UV_EXTERN void uv_wtf8_to_utf16(const char *wtf8, uint16_t *utf16, size_t utf16_len);

#ifdef __cplusplus
}
#endif

#endif
