/* Code points in UTF-8 and UTF-16. WTF-8 is UTF-8 that also encodes lone surrogates, which Windows
 * allows in names. The conversions of whole strings are public: see uv/unicode.h. */
#ifndef XUV_BASE_UNICODE_H
#define XUV_BASE_UNICODE_H

#include "base/base.h"

enum {
  WTF8_MAX_BYTES = 4,
  REPLACEMENT_CHARACTER = 0xFFFD
};

static inline bool unicode_is_surrogate(uint32_t code_point) {
  return code_point >= 0xD800 && code_point <= 0xDFFF;
}

/* Reads one code point from a terminated string, and moves `*text` past it. -1 if it is cut short,
 * overlong or past U+10FFFF; `*text` has then moved by at least a byte, but not past the end. */
int32_t wtf8_decode(const char **text);

/* Returns the number of bytes written. */
size_t wtf8_encode(uint32_t code_point, char out[WTF8_MAX_BYTES]);

#endif
